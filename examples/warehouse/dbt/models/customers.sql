-- Its keys come from a counter, so a full refresh would give every customer another.
{{ config(full_refresh=false) }}

select next_customer() as id, * from (
    select distinct on (natural_key) natural_key, region, customer
    from {{ ref("lines") }}
    {% if is_incremental() %} anti join {{ this }} using (natural_key) {% endif %}
    order by sold_at
)
