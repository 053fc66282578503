from roadqa.acceptance.lots.deciding import register_on_decision
from roadqa.acceptance.lots.standing import register_on_flag
from roadqa.acceptance.nonconformances.acts import follow_decision, tell_of_flag
from roadqa.acceptance.nonconformances.photos import PHOTO_JOB
from roadqa.jobs.handlers import register_handler


def register_nonconformances() -> None:
    register_on_decision(follow_decision)
    register_on_flag(tell_of_flag)
    register_handler(PHOTO_JOB, "roadqa.acceptance.nonconformances.photos:make_picture")
