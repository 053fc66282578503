"""One settings file for every installation. docs/deployment.md lists the variables."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from django.http.request import split_domain_port

from roadqa import environment
from roadqa.web import configuration, logs

PACKAGE_DIR = Path(__file__).resolve().parent
IN_CHECKOUT = environment.IN_CHECKOUT
ASSETS_DIR = PACKAGE_DIR.parent if IN_CHECKOUT else PACKAGE_DIR
DATA_DIR = environment.data_dir()
DATA_DIR.mkdir(parents=True, exist_ok=True, mode=0o700)

_KEY_FILE = DATA_DIR / environment.SECRET_KEY_FILE
SECRET_KEY = os.environ.get("ROADQA_SECRET_KEY") or environment.secret_key(_KEY_FILE)
DEBUG = False

PUBLIC_URL = environment.public_url(os.environ.get("ROADQA_URL") or "http://127.0.0.1:8000")
PUBLIC_HOST, _ = split_domain_port(urlsplit(PUBLIC_URL).netloc)
ALLOWED_HOSTS = [PUBLIC_HOST, "127.0.0.1", "localhost", "[::1]"]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
globals().update(configuration.transport(PUBLIC_URL))
# `roadqa serve --https` tells its web process where the authority that it made is kept.
LOCAL_AUTHORITY = os.environ.get("ROADQA_LOCAL_AUTHORITY", "")
# `roadqa web` tells its processes that the workers are not theirs to answer for.
WEB_ONLY = bool(os.environ.get("ROADQA_WEB_ONLY"))
# Basemap servers refuse tiles to a page that does not give its origin.
SECURE_REFERRER_POLICY = "strict-origin-when-cross-origin"

EMAIL_ENABLED = bool(os.environ.get("EMAIL_URL"))
DEFAULT_FROM_EMAIL = os.environ.get("EMAIL_FROM") or f"RoadQA <roadqa@{PUBLIC_HOST}>"
globals().update(environment.email(os.environ.get("EMAIL_URL")))

MAX_UPLOAD_BYTES = 2 * 1024**3
MAX_REQUEST_BYTES = 32 * 1024**2
DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 1024**2
# All 1,000 photos of a batch may be ticked, beside the form's other fields.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 2000
# Uploads stop short of a full disk, so that the database can still write.
DISK_RESERVE_BYTES = 256 * 1024**2

INSTALLED_APPS = [
    "roadqa.ui",
    "roadqa.accounts",
    "roadqa.projects",
    "roadqa.jobs",
    "roadqa.notices",
    "roadqa.uploads",
    "roadqa.training",
    "roadqa.results",
    "roadqa.specimens",
    "roadqa.coating",
    "roadqa.surveys",
    "roadqa.drives",
    "roadqa.acceptance",
    "roadqa.interlab",
    "roadqa.workspace",
    "roadqa.workspace.field",
    "roadqa.workspace.gis",
    "roadqa.operations",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "rest_framework",
    "django_filters",
    "drf_spectacular",
]

MIDDLEWARE = [
    "roadqa.web.observing.observe",
    "roadqa.accounts.content_policy.add_policy",
    "roadqa.jobs.health.AnswerHealth",
    "roadqa.web.responses.StreamWithoutBuffering",
    "roadqa.web.responses.CompressText",
    "django.middleware.security.SecurityMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "roadqa.web.ceilings.RequestCeiling",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "roadqa.jobs.events.note_place",
]

ROOT_URLCONF = "roadqa.urls"
FORM_RENDERER = "roadqa.ui.forms.Renderer"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["roadqa.ui.templatetags.ui", "roadqa.ui.templatetags.addresses"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "roadqa.accounts.sign_in.page_context",
                "roadqa.jobs.events.page_context",
            ],
        },
    }
]

DATABASES = {"default": environment.database(os.environ.get("DATABASE_URL"), DATA_DIR)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_USER_MODEL = "accounts.User"
LOGIN_URL = "/accounts/login/"
LOGIN_REDIRECT_URL = "/"
AUTHENTICATION_BACKENDS = ["roadqa.accounts.sessions.Backend"]
SESSION_ENGINE = "roadqa.accounts.sessions"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator", "OPTIONS": options}
    for name, options in {
        "UserAttributeSimilarity": {"user_attributes": ["email", "name"]},
        "MinimumLength": {"min_length": 10},
        "CommonPassword": {},
        "NumericPassword": {},
    }.items()
]
PASSWORD_RESET_TIMEOUT = 24 * 3600
ACCOUNT_ADAPTER = "roadqa.accounts.sign_in.Adapter"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_FORMS = {
    "login": "roadqa.accounts.sign_in.SignInForm",
    "change_password": "roadqa.accounts.passwords.ChangeForm",
    "reset_password_from_key": "roadqa.accounts.passwords.ResetForm",
}
ACCOUNT_LOGIN_ON_PASSWORD_RESET = True
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_LOGOUT_REDIRECT_URL = LOGIN_URL
# roadqa.accounts.guards has the limits, which all web processes share.
ACCOUNT_RATE_LIMITS = False
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
MFA_ADAPTER = "roadqa.accounts.code_secrets.Adapter"
MFA_TOTP_ISSUER = "RoadQA"
MFA_TOTP_TOLERANCE = 1
SOCIALACCOUNT_ADAPTER = "roadqa.accounts.provider.Adapter"
SSO_PROVIDER = configuration.provider(os.environ)
SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [SSO_PROVIDER] if SSO_PROVIDER else []}}
PASSWORDS_ENABLED = configuration.allows_passwords(os.environ)
REQUESTS_A_MINUTE = configuration.requests_a_minute(os.environ.get("ROADQA_REQUESTS_A_MINUTE"))
RATES_FILE = DATA_DIR / "rates.sqlite3"

LANGUAGE_CODE = "en-gb"
TIME_ZONE = "UTC"
USE_TZ = True

MEDIA_ROOT = DATA_DIR / "files"
STORAGE_URL = os.environ.get("STORAGE_URL", "")
STORAGE_CACHE_DIR = DATA_DIR / "cache"
STORAGE_CACHE_BYTES = environment.gigabytes("ROADQA_CACHE_GB", 10)
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "roadqa.accounts.authentication.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "roadqa.ui.api.Pages",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "roadqa.ui.api.error_response",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "RoadQA",
    "VERSION": "1",
    # The methods' settings are described by pydantic, in the JSON Schema that 3.1 uses.
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
}

REDIS_URL = os.environ.get("REDIS_URL")
QUEUE_FILE = DATA_DIR / "queue.sqlite3"
CELERY_BROKER_URL = REDIS_URL or f"sqla+sqlite:///{QUEUE_FILE}"
CELERY_BROKER_TRANSPORT_OPTIONS = environment.broker_options(REDIS_URL)
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
JOB_DEADLINES_S = {"quick": 10 * 60, "batch": 6 * 3600, "training": 48 * 3600, "live": 120}

LOGGING = logs.configuration(os.environ)
METRICS_TOKEN = configuration.metrics_token(os.environ.get("ROADQA_METRICS_TOKEN", ""))
