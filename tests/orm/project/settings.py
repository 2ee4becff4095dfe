import json
import os

SECRET_KEY = "for tests only"
DATABASES = json.loads(os.environ["DATABASES"])
DATABASE_ROUTERS = ["shop.models.Router"]
ROOT_URLCONF = "shop.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
INSTALLED_APPS = ["django.contrib.contenttypes", "django.contrib.auth", "shop"]
