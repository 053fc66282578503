/**
 * Runs `work` at once. Calls that arrive while it runs become a single further run, after a rest,
 * so a burst of live events costs two fetches and their answers cannot arrive out of order.
 */
export function coalesced(work: () => Promise<unknown>, restMs = 150): () => void {
  let running = false;
  let wanted = false;
  const run = async () => {
    running = true;
    wanted = false;
    // A failure here is a lost connection, and `live:resync` follows its return.
    await work().catch((error) => console.warn(error));
    await new Promise((resolve) => setTimeout(resolve, restMs));
    running = false;
    if (wanted) void run();
  };
  return () => {
    wanted = true;
    if (!running) void run();
  };
}
