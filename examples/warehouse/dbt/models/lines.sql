{{ config(materialized="view") }}

select
    *,
    rowkey_derive_uuid(rowkey_as(region, 'trimmed'), rowkey_as(customer, 'int')) as natural_key,
    rowkey_derive(rowkey_as(shop, 'trimmed'), sku, rowkey_as(size, 'decimal')) as product_id,
    rowkey_derive_uuid(
        rowkey_as(sold_at, 'utc'), rowkey_as(order_no, 'int'), rowkey_as(line, 'int')
    ) as sale_id
from read_csv('{{ var("day") | replace("'", "''") }}', all_varchar = true)
