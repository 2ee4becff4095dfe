"""A shop with its admin. `python manage.py start [PORT]` sets it up and serves it."""

import os
import secrets
import sys

import django
from django.contrib.auth import get_user_model
from django.core.management import call_command, execute_from_command_line


def start(port="8000"):
    django.setup()
    call_command("migrate", verbosity=0)
    admin, _ = get_user_model().objects.get_or_create(
        username="admin", is_staff=True, is_superuser=True
    )
    admin.set_password(password := os.environ.get("SHOP_PASSWORD") or secrets.token_urlsafe(9))
    admin.save()
    shown = "in SHOP_PASSWORD" if "SHOP_PASSWORD" in os.environ else password
    print(f"Log in as admin. The password for this run is {shown}", flush=True)
    call_command("runserver", port, use_reloader=False)


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "shop.settings"
    if sys.argv[1:2] == ["start"]:
        start(*sys.argv[2:])
    else:
        execute_from_command_line()
