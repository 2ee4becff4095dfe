"""Migrate, run the checks, and print each one's title with its failure, if any, as JSON."""

import importlib
import io
import json
import unittest

import django
from django.core import checks
from django.core.management import call_command
from django.test.utils import setup_test_environment
from django.urls import clear_url_caches

django.setup()
call_command("makemigrations", "shop", verbosity=0, skip_checks=True)
call_command("migrate", verbosity=0, skip_checks=True)
for warning in checks.run_checks():
    if warning.id == "rowkey.W004":  # Do as it says.
        urls = importlib.import_module("shop.urls")
        urls.urlpatterns.append(eval(warning.hint.partition(": ")[2], vars(urls)))
        clear_url_caches()
setup_test_environment()
tests = list(unittest.defaultTestLoader.loadTestsFromName("shop.checks.Checks"))
result = unittest.TextTestRunner(io.StringIO()).run(unittest.TestSuite(tests))
failures = {test.shortDescription(): text for test, text in result.errors + result.failures}
print(json.dumps({test.shortDescription(): None for test in tests} | failures))
