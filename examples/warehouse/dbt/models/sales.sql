{{ config(unique_key="id") }}

select sale_id as id, customers.id as customer_id, product_id, quantity
from {{ ref("lines") }} join {{ ref("customers") }} using (natural_key)
