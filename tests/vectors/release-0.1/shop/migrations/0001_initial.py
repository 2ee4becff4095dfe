import django.db.models.deletion
from django.db import migrations, models

import rowkey.django


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="User",
            fields=[
                ("id", rowkey.django.TypeIdField(prefix="user", primary_key=True, serialize=False)),
                ("shard", rowkey.django.UnifiedIdField(unique=True)),
                ("file", rowkey.django.UlidField(unique=True)),
                ("seen", rowkey.django.UUID7Field(unique=True)),
                ("comb", rowkey.django.CombField(unique=True)),
                ("guid", rowkey.django.SqlServerCombField(unique=True)),
            ],
        ),
        migrations.CreateModel(
            name="Order",
            fields=[
                ("id", rowkey.django.AllocatedField(primary_key=True, serialize=False)),
                (
                    "user",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="shop.user"),
                ),
            ],
        ),
    ]
