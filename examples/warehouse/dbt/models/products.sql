{{ config(unique_key="id") }}

select distinct on (product_id) product_id as id, shop, sku, size from {{ ref("lines") }}
