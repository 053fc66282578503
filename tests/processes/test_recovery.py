import base64
import hashlib
import random
import socket
from concurrent.futures import ThreadPoolExecutor

from tests.fixtures.server import has_ended, wait_until

TUS = {"Tus-Resumable": "1.0.0", "Content-Type": "application/offset+octet-stream"}
CHUNK = 1024**2


def start_transfer(live, size):
    metadata = f"filename {base64.b64encode(b'run.dat').decode()}"
    headers = {**TUS, "Upload-Length": str(size), "Upload-Metadata": metadata}
    return live.server.url + live.api.post("uploads/tus/", headers=headers).headers["Location"]


def patch(live, url, offset, content):
    return live.api.patch(url, content=content, headers={**TUS, "Upload-Offset": str(offset)})


def test_a_killed_worker_is_replaced_and_its_job_is_stored_once(live, tmp_path):
    job = live.enqueue("wait", until=str(tmp_path / "go"))
    live.wait_for(job, state="running", progress=0.5)
    live.server.child("quick").kill()
    live.wait_for(job, state="running", attempt=2)
    (tmp_path / "go").touch()
    live.wait_for(job, state="succeeded")
    assert live.stored() == [f"job {job} attempt 2"]


def test_killing_the_server_mid_upload_and_mid_job_loses_and_doubles_nothing(live, tmp_path):
    content = random.Random(1).randbytes(3 * CHUNK)
    job = live.enqueue("wait", "batch", until=str(tmp_path / "go"))
    live.wait_for(job, state="running")
    url = start_transfer(live, len(content))
    assert patch(live, url, 0, content[:CHUNK]).status_code == 204
    with socket.create_connection(("127.0.0.1", live.server.port)) as half_sent:
        headers = {**TUS, "Authorization": f"Bearer {live.token}", "Host": "127.0.0.1"}
        headers |= {"Upload-Offset": CHUNK, "Content-Length": CHUNK}
        head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        request = f"PATCH {url.removeprefix(live.server.url)} HTTP/1.1\r\n{head}\r\n"
        half_sent.sendall(request.encode() + content[CHUNK : CHUNK + CHUNK // 2])
        live.server.kill()
    (tmp_path / "go").touch()
    live.server.start()

    offset = int(live.api.head(url, headers=TUS).headers["Upload-Offset"])
    assert offset == CHUNK
    upload_id = patch(live, url, offset, content[offset:]).headers["RoadQA-Upload"]
    [upload] = live.api.get("uploads/").json()["results"]
    assert upload["sha256"] == hashlib.sha256(content).hexdigest()
    assert live.api.get(f"uploads/{upload_id}/file").content == content
    live.wait_for(job, state="succeeded")
    assert live.stored() == [f"job {job} attempt 2"]


def test_the_same_chunk_sent_many_times_at_once_is_taken_once(live):
    content = random.Random(2).randbytes(2 * CHUNK)
    url = start_transfer(live, len(content))
    for offset in (0, CHUNK):
        chunk = content[offset : offset + CHUNK]
        with ThreadPoolExecutor(6) as threads:
            sends = [threads.submit(patch, live, url, offset, chunk) for _ in range(6)]
        assert sorted(send.result().status_code for send in sends) == [204, *[409] * 5]
    [upload] = live.api.get("uploads/").json()["results"]
    assert upload["sha256"] == hashlib.sha256(content).hexdigest()


def test_a_killed_web_process_is_replaced_and_requests_wait_for_it(live):
    web = live.server.child("roadqa.web.process")
    web.kill()
    wait_until(lambda: has_ended(web))
    assert live.api.get("jobs/").status_code == 200


def test_a_job_whose_message_was_lost_still_runs(live):
    job = live.django("result = Job.objects.create(project=project, kind='store').pk")
    assert live.wait_for(job, state="succeeded")["attempt"] == 1


def test_a_long_job_holds_up_no_quick_one_and_is_stopped_even_if_it_never_looks(live, tmp_path):
    long = live.enqueue("wait", "batch", until=str(tmp_path / "go"), deaf=True)
    live.wait_for(long, state="running")
    worker = live.server.child("batch")
    assert worker.nice() > live.server.child("quick").nice()
    live.wait_for(live.enqueue("chain"), state="succeeded")
    assert live.api.post(f"jobs/{long}/cancel/").json()["state"] == "cancelled"
    wait_until(lambda: has_ended(worker))

    (tmp_path / "go").touch()
    live.api.post(f"jobs/{long}/retry/").raise_for_status()
    assert live.wait_for(long, state="succeeded")["attempt"] == 2


def test_a_job_past_its_deadline_is_stopped_and_says_so(live, tmp_path):
    job = live.enqueue("wait", "training", until=str(tmp_path / "never"), deaf=True)
    assert live.wait_for(job, state="failed")["problem"]["code"] == "too_slow"


def test_a_second_server_on_the_same_folder_or_port_is_refused(live):
    same_folder = live.server.command("serve", "--port", 0)
    assert (same_folder.returncode, "already running" in same_folder.stderr) == (1, True)
    same_port = live.server.command("serve", "--port", live.server.port)
    assert (same_port.returncode, "another with --port" in same_port.stderr) == (1, True)


def test_a_planned_stop_hands_the_job_back_and_a_command_can_finish_it(live, tmp_path):
    job = live.enqueue("wait", until=str(tmp_path / "go"))
    live.wait_for(job, state="running")
    worker = live.server.child("quick")
    live.server.stop()
    assert (live.server.process.returncode, has_ended(worker)) == (0, True)
    (tmp_path / "go").touch()
    before, after = live.django(
        "from roadqa.jobs.waiting import wait_for_jobs",
        "before = project.jobs.get()",
        "wait_for_jobs(project)",
        "result = [[before.state, before.attempts_left], project.jobs.get().state]",
    )
    assert (before, after) == (["queued", 3], "succeeded")
