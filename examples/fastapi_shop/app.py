"""A shop whose order numbers are 1, 2, 3 inside and unguessable outside.

Run `python app.py [PORT]`, and open http://127.0.0.1:8000/docs.
"""

import sys
from pathlib import Path
from typing import Annotated

import alembic.command
import alembic.config
import uvicorn
from fastapi import Depends, FastAPI, HTTPException
from models import Customer, CustomerId, Order, engine, order_ids
from pydantic import BaseModel
from sqlalchemy import select
from sqlalchemy.orm import Session

from rowkey.pydantic import Encrypted, FromRow

OrderId = Annotated[int, Encrypted(order_ids)]


class NewOrder(BaseModel):
    customer_id: CustomerId
    item: str


class ShownOrder(FromRow):
    id: OrderId
    customer_id: CustomerId
    item: str


def open_session():
    with Session(engine) as session:
        yield session


Database = Annotated[Session, Depends(open_session)]
app = FastAPI(title="Shop")


def found(row):
    if row is None:
        raise HTTPException(404)
    return row


@app.post("/customers")
def add_customer(name: str, session: Database) -> CustomerId:
    session.add(customer := Customer(name=name))
    session.commit()
    return customer.id


@app.post("/orders", response_model=ShownOrder)
def add_order(new: NewOrder, session: Database):
    order = Order(item=new.item, customer=found(session.get(Customer, new.customer_id)))
    session.add(order)
    session.commit()
    return order


@app.get("/orders/{id}", response_model=ShownOrder)
def show_order(id: OrderId, session: Database):
    return found(session.get(Order, id))


@app.get("/customers/{id}/orders")
def list_orders(id: CustomerId, session: Database) -> list[str]:
    return session.scalars(select(Order.public_id).filter_by(customer_id=id)).all()


if __name__ == "__main__":
    alembic.command.upgrade(alembic.config.Config(Path(__file__).with_name("alembic.ini")), "head")
    uvicorn.run(app, port=int(sys.argv[1]) if sys.argv[1:] else 8000)
