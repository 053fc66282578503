import { createRoadMap } from "../lib/map";

/** The project's roads, or only the one in `data-site`. */
export default async function sitesMap(container: HTMLElement) {
  const { site } = container.dataset;
  const roadMap = await createRoadMap(container, {
    projectId: document.body.dataset.projectId!,
    shows: (road) => !site || road.id === Number(site),
  });
  return () => roadMap.remove();
}
