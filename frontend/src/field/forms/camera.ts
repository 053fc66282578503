/** The rear camera, at the largest size that it has. */

const JPEG_QUALITY = 0.95;
const WANTED = { facingMode: { ideal: "environment" }, width: { ideal: 4096 }, height: { ideal: 3072 } };

export class Camera {
  readonly video = Object.assign(document.createElement("video"), { muted: true, playsInline: true, autoplay: true });
  private track?: MediaStreamTrack;
  private readonly life = new AbortController();

  constructor(private readonly onFailure: () => void) {}

  get isReady(): boolean {
    return this.track?.readyState === "live" && this.video.readyState >= this.video.HAVE_CURRENT_DATA;
  }

  /** It is freed while the page is out of sight, as it is behind the phone's own camera app. */
  open(): void {
    const follow = () => (document.hidden ? this.track?.stop() : void this.start().catch(this.onFailure));
    document.addEventListener("visibilitychange", follow, { signal: this.life.signal });
    follow();
  }

  private async start(): Promise<void> {
    const stream = await navigator.mediaDevices.getUserMedia({ video: WANTED });
    this.track?.stop();
    [this.track] = stream.getVideoTracks();
    if (this.life.signal.aborted) return this.track.stop();
    this.video.srcObject = stream;
  }

  close(): void {
    this.life.abort();
    this.track?.stop();
  }

  /** A still has more pixels than a frame of the preview, where the browser can take one. */
  async take(): Promise<Blob> {
    return (await this.still().catch(() => undefined)) ?? this.frame();
  }

  private async still(): Promise<Blob> {
    const capture = new ImageCapture(this.track!);
    const { imageWidth, imageHeight } = await capture.getPhotoCapabilities();
    return capture.takePhoto(imageWidth?.max ? { imageWidth: imageWidth.max, imageHeight: imageHeight?.max } : {});
  }

  private frame(): Promise<Blob> {
    const canvas = Object.assign(document.createElement("canvas"), { width: this.video.videoWidth, height: this.video.videoHeight });
    canvas.getContext("2d")!.drawImage(this.video, 0, 0);
    return new Promise((resolve, reject) => canvas.toBlob((blob) => (blob ? resolve(blob) : reject(new Error("No frame"))), "image/jpeg", JPEG_QUALITY));
  }
}
