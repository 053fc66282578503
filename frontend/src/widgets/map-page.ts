import { MapPage } from "../map-page/page";

export default function mapPage(page: HTMLElement): void {
  new MapPage(page).refresh();
}
