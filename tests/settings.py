import os
import tempfile

os.environ["ROADQA_DATA"] = tempfile.mkdtemp(prefix="roadqa-tests-")

from roadqa.settings import *  # noqa: F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
