"""Asks the task for what the function needs. Each request has a connection of its own, so threads and processes share nothing."""

import functools, json, os, socket

# In the environment, where the children that `multiprocessing` spawns find it too.
ADDRESS = os.environ.get("DAGWIRE_PYTHON_SOCKET")


def plain(value):
    if hasattr(value, "isoformat"):
        return value.isoformat()
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "__dataclass_fields__"):
        return {name: getattr(value, name) for name in value.__dataclass_fields__}
    if isinstance(value, (set, frozenset)):
        return list(value)
    if isinstance(value, os.PathLike) or type(value).__name__ in ("Decimal", "UUID"):
        return str(value)
    raise TypeError("A value of type %s cannot be stored as JSON" % type(value).__name__)


def exact(digits):
    if abs(int(digits)) > 2 ** 53:
        raise ValueError("The integer %s is too large to be stored exactly: make it a string" % digits)


def ask(op, **fields):
    line = json.dumps(dict(fields, op=op), default=plain, allow_nan=False)
    json.loads(line, parse_int=exact)
    if not ADDRESS:
        raise RuntimeError("This process cannot reach its task, as it was started without DAGWIRE_PYTHON_SOCKET")
    with socket.socket(socket.AF_UNIX) as channel, channel.makefile("rb") as replies:
        # The function may have set a default timeout for its own sockets.
        channel.settimeout(None)
        channel.connect(ADDRESS)
        channel.sendall(line.encode() + b"\n")
        reply = json.loads(replies.readline() or '{"error": "The task has ended"}')
    if "error" in reply:
        raise RuntimeError(reply["error"])
    return reply


@functools.lru_cache(None)
def described_call():
    return ask("call")["value"]
