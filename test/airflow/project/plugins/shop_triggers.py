from airflow.triggers.base import BaseTrigger, TriggerEvent


class Echo(BaseTrigger):
    """Fires with what it was given, or fails without it."""

    def __init__(self, payload):
        super().__init__()
        self.payload = payload

    def serialize(self):
        return "shop_triggers.Echo", {"payload": self.payload}

    async def run(self):
        import asyncio

        # Airflow may fail a task whose trigger fires before its executor has reported.
        await asyncio.sleep(7)
        if self.payload is None:
            raise ValueError("Nothing to echo")
        yield TriggerEvent(self.payload)
