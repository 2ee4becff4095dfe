import graphene
import strawberry
import strawberry_django
from graphene_django import DjangoObjectType
from ninja import ModelSchema, NinjaAPI
from rest_framework import pagination, permissions, serializers, viewsets

from shop.models import Customer, Order, User


class OrderSerializer(serializers.ModelSerializer):
    payer = serializers.PrimaryKeyRelatedField(source="customer", read_only=True)

    class Meta:
        model = Order
        fields = ("id", "pk", "note", "customer", "customer_id", "payer", "watchers")


class Pages(pagination.CursorPagination):
    ordering = "id"
    page_size = 2


class Orders(viewsets.ModelViewSet):
    queryset = Order.objects.all()
    serializer_class = OrderSerializer
    pagination_class = Pages
    filterset_fields = {"id": ["exact", "in"], "customer": ["exact"]}  # noqa: RUF012


class Me(viewsets.ReadOnlyModelViewSet):
    permission_classes = (permissions.IsAuthenticated,)
    serializer_class = serializers.SerializerMetaclass(
        "MeSerializer",
        (serializers.ModelSerializer,),
        {"Meta": type("Meta", (), {"model": User, "fields": ["username"]})},
    )
    queryset = User.objects.none()

    def get_queryset(self):
        return User.objects.filter(pk=self.request.user.pk)


ninja = NinjaAPI()


class OrderSchema(ModelSchema):
    class Meta:
        model = Order
        fields = ("id", "note", "customer", "watchers")


class NewOrder(ModelSchema):
    class Meta:
        model = Order
        fields = ("note", "customer")


@ninja.get("/orders", response=list[OrderSchema])
def list_orders(request):
    return Order.objects.all()


@ninja.post("/orders", response=OrderSchema)
def add_order(request, order: NewOrder):
    return Order.objects.create(**order.dict(by_alias=True))


def strawberry_schema():
    @strawberry_django.filter_type(Order)
    class OrderFilter:
        id: strawberry.auto

    @strawberry_django.type(Order, filters=OrderFilter)
    class OrderType:
        id: strawberry.auto
        customer: strawberry.auto

    @strawberry.type
    class Query:
        orders: list[OrderType] = strawberry_django.field()

    return strawberry.Schema(Query)


def graphene_schema():
    class CustomerType(DjangoObjectType):
        class Meta:
            model = Customer
            fields = ("id",)

    class OrderType(DjangoObjectType):
        class Meta:
            model = Order
            fields = ("id", "customer")

    class Query(graphene.ObjectType):
        order = graphene.Field(OrderType, id=graphene.ID())

        def resolve_order(root, info, id):
            return Order.objects.get(id=id)

    return graphene.Schema(Query)
