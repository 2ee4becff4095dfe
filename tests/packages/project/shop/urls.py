import allauth.account.views  # noqa: F401 (for the line that our system check gives)
from django.contrib import admin
from django.urls import include, path, re_path  # noqa: F401
from rest_framework.routers import SimpleRouter

from shop import api

router = SimpleRouter()
router.register("orders", api.Orders)
router.register("me", api.Me)

urlpatterns = [
    path("admin/", admin.site.urls),
    path("auth/", include("django.contrib.auth.urls")),
    path("accounts/", include("allauth.urls")),
    path("rest/", include(router.urls)),
    path("ninja/", api.ninja.urls),
]
