"""Django's settings. docs/deployment.md lists the environment variables."""

from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from csp.constants import NONE, SELF

from backend.home import open_home, secret_key
from discovery.perception import defaults

# Lets annotations such as ModelAdmin[Campaign] be evaluated.
django_stubs_ext.monkeypatch()

env = environ.Env()
FRONTEND = Path(__file__).resolve().parent.parent / "frontend"
HOME = open_home()
SECRET_KEY = env.str("BLINDSPOTTER_SECRET_KEY", "") or secret_key(HOME)

# Where people reach the server when a proxy or a tunnel stands before it.
PUBLIC_URL = env.str("BLINDSPOTTER_PUBLIC_URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("BLINDSPOTTER_HOSTS", default=[])]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https://"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")

DATABASES = {
    "default": env.db_url("DATABASE_URL")
    if env.str("DATABASE_URL", "")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "blindspotter.sqlite3"}
}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["OPTIONS"] = {
        # A deferred transaction that later writes fails at once instead of waiting its turn.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        # FULL, because an acknowledged answer has been paid for.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# The token can spend money, so it lives only in the environment: not in the database or a backup.
PROLIFIC_TOKEN = env.str("BLINDSPOTTER_PROLIFIC_TOKEN", "").strip()
PROLIFIC_URL = env.str("BLINDSPOTTER_PROLIFIC_URL", "https://api.prolific.com/api/v1/")

REDIS_URL = env.str("REDIS_URL", "")
MEDIA_ROOT = HOME / "files"

IMAGE_EMBEDDER = env.str("BLINDSPOTTER_IMAGE_EMBEDDER", defaults.IMAGE_EMBEDDER)
TEXT_EMBEDDER = env.str("BLINDSPOTTER_TEXT_EMBEDDER", defaults.TEXT_EMBEDDER)
IMAGE_OPINION = env.str("BLINDSPOTTER_IMAGE_OPINION", defaults.IMAGE_OPINION)
TEXT_OPINION = env.str("BLINDSPOTTER_TEXT_OPINION", defaults.TEXT_OPINION)
DETECTOR = env.str("BLINDSPOTTER_DETECTOR", defaults.DETECTOR)
REGION_NAMER = env.str("BLINDSPOTTER_REGION_NAMER", defaults.REGION_NAMER)
DESCRIBER = env.str("BLINDSPOTTER_DESCRIBER", defaults.DESCRIBER)
REGION_FEATURES = env.str("BLINDSPOTTER_REGION_FEATURES", defaults.REGION_FEATURES)

INSTALLED_APPS = [
    "backend.cli",
    "backend.accounts",
    "backend.jobs",
    "backend.datasets",
    "backend.campaigns",
    "annotation",
    "annotation.pages",
    "backend.admin.apps.SiteConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "backend.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [FRONTEND / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "libraries": {"admin_parts": "backend.admin.tags", "report": "backend.reports.filters"},
        },
    }
]
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:", "blob:"],
        "base-uri": [NONE],
        "object-src": [NONE],
        "frame-ancestors": [NONE],
    }
}

REST_FRAMEWORK = {
    # Each endpoint takes tokens. The schema and the docs page are open, and take no passwords.
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "backend.api.problems.as_response",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Blindspotter API",
    "DESCRIPTION": "Get a token with `blindspotter api-token` or in the admin, then Authorize.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

STATIC_URL = "/static/"
STATICFILES_DIRS = [FRONTEND / "static"]
# Served from where they are installed, so that there is no collecting step.
WHITENOISE_USE_FINDERS = True

LOGIN_URL = "admin:login"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
TIME_ZONE = "UTC"
USE_I18N = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # Refused requests are routine, and their addresses can hold entry tokens.
    "loggers": {"django": {"level": "ERROR"}},
}
