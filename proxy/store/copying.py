"""Moves a store to another database."""

from sqlalchemy import func, insert, select

from saidwhy.proxy.store.database import Database, StoreError
from saidwhy.proxy.store.schema import audits, metadata


def copy_store(source: Database, target: Database) -> int:
    """Copy every table in one transaction, so that a failure leaves the target empty. Counts the audits."""
    with source.write("copy") as reading, target.write("copy") as writing:
        if any(writing.execute(select(table).limit(1)).first() for table in metadata.sorted_tables):
            raise StoreError(f"{target.name} already holds data; copy into an empty database")
        for table in metadata.sorted_tables:
            for batch in reading.execute(select(table)).mappings().partitions(200):
                writing.execute(insert(table), [dict(row) for row in batch])
        return writing.execute(select(func.count()).select_from(audits)).scalar_one()
