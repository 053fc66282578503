/** A progress bar that follows the job named by `data-job-id`. */
export default function jobProgress(bar: HTMLElement): () => void {
  const follow = (event: Event) => {
    const job = (event as CustomEvent<{ id: number; progress: number }>).detail;
    if (job.id === Number(bar.dataset.jobId)) (bar as HTMLProgressElement).value = job.progress;
  };
  document.body.addEventListener("live:job", follow);
  return () => document.body.removeEventListener("live:job", follow);
}
