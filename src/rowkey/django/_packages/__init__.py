"""Tell other Django packages what they cannot learn from our fields' stock classes.

Mostly that a Snowflake must leave as text, since JavaScript and spreadsheets round its number. Each
module here is loaded only when its package is.
"""

from rowkey._runtime.extras import adapt_when_imported

adapt_when_imported(
    __name__,
    bakery="model_bakery.generators",
    filters="django_filters.filterset",
    graphene="graphene_django.converter",
    import_export="import_export.resources",
    ninja="ninja.orm.factory",
    rest_framework="rest_framework.serializers",
    spectacular="drf_spectacular.extensions",
    strawberry="strawberry_django.fields.types",
)
