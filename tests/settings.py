import atexit
import os
import shutil
import tempfile

# Tests never touch a real installation. They use servers only when given their own.
for name in ("DATABASE_URL", "REDIS_URL", "STORAGE_URL", "EMAIL_URL", "ROADQA_URL"):
    os.environ.pop(name, None)
os.environ["DATABASE_URL"] = os.environ.get("ROADQA_TEST_DATABASE_URL", "")
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ["ROADQA_DATA"] = tempfile.mkdtemp(prefix="roadqa-tests-")
atexit.register(shutil.rmtree, os.environ["ROADQA_DATA"], ignore_errors=True)

from roadqa.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
