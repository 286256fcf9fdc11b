"""Calls the function of a `python` task, and reports how it ended."""

import atexit, importlib.machinery, importlib.util, inspect, logging, os, signal, sys, threading, traceback, types

from dagwire_stand_ins import Airflow
from dagwire_channel import VARIABLE, ask, idle
from dagwire_version import in_copy, use_copies


def stop(*_):
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    sys.exit(128 + signal.SIGTERM)


def prepare():
    logging.basicConfig(level=logging.INFO, stream=sys.stdout, format="%(levelname)s %(message)s")
    dagwire = sys.modules["dagwire"] = types.ModuleType("dagwire")
    for name in ("SkipTask", "FailTask"):
        setattr(dagwire, name, type(name, (Exception,), {"__module__": "dagwire"}))
    dagwire.variable, dagwire.connection = variable, connection
    Airflow().stand_in()


def variable(key, default=None):
    return ask("variable", key=key, default=default)["value"]


def connection(id):
    return ask("connection", key=id)["value"]


def module_name(path, roots):
    """The name that the file has in its package, which relative imports need, or else a name of its own."""
    stem = os.path.splitext(path)[0]
    for root in roots:
        parts = os.path.relpath(stem, root).split(os.sep)
        if len(parts) > 1 and all(part.isidentifier() for part in parts) and parts[0] not in sys.modules:
            package = importlib.util.find_spec(parts[0])
            if package and os.path.join(root, parts[0]) in (package.submodule_search_locations or ()):
                return ".".join(parts)
    name = os.path.basename(stem)
    return name + "_task" if name in sys.modules else name


def run(call):
    use_copies(call["copies"])
    path = in_copy(call["file"])
    roots = list(dict.fromkeys([*map(in_copy, call["importRoots"]), *call["importRoots"]]))
    sys.path[:0] = dict.fromkeys(map(os.path.dirname, (path, call["file"])))
    prepare()
    # Last, as in Airflow, so that they hide no installed package.
    sys.path.extend(roots)
    name = module_name(path, roots)
    spec = importlib.util.spec_from_file_location(name, path, loader=importlib.machinery.SourceFileLoader(name, path))
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    function = getattr(module, call["callable"])

    parameters = list(inspect.signature(function).parameters.values())
    positional = [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    wanted = {p.name for p in parameters} - set(call["kwargs"])
    takes_all = any(p.kind is p.VAR_KEYWORD for p in parameters)
    offered = Airflow().context() if wanted else {}
    extra = {k: v for k, v in offered.items() if (takes_all or k in wanted) and k not in positional[: len(call["args"])]}
    value = function(*call["args"], **{**extra, **call["kwargs"]})
    if inspect.iscoroutine(value):
        import asyncio
        value = asyncio.run(value)
    return value


def count_descriptors():
    return len(os.listdir("/dev/fd")) - len(idle)


def main(call, env, cwd):
    """Does not return: the process ends as a script would, with its threads joined and its exit handlers run."""
    descriptors = count_descriptors()
    for name in os.environ.keys() - {*env, VARIABLE}:
        del os.environ[name]
    os.environ.update({name: value for name, value in env.items() if name != VARIABLE})
    os.chdir(cwd)
    sys.modules["__main__"].__file__ = __file__
    # An exception lets `finally` and `with` clean up. The workers of a pool must still die at once.
    signal.signal(signal.SIGTERM, stop)
    os.register_at_fork(after_in_child=lambda: signal.signal(signal.SIGTERM, signal.SIG_DFL))
    # After `os.fork` the function returns twice, and only this process speaks for the task.
    pid = os.getpid()
    try:
        value = run(call)
        if os.getpid() == pid:
            ask("returned", value=value)
    except Exception as error:
        kinds = [kind.__name__ for kind in type(error).__mro__]
        if os.getpid() != pid or not {"SkipTask", "AirflowSkipException"} & set(kinds):
            traceback.print_exc()
        if os.getpid() != pid:
            sys.exit(1)
        ask("raised", kinds=kinds, message=str(error))
    if os.getpid() == pid and threading.active_count() == 1 and count_descriptors() == descriptors:
        # With no file left to flush, tearing the interpreter down would only double the task's cost.
        atexit._run_exitfuncs()
        sys.stdout.flush()
        os._exit(0)
    sys.exit(0)


def warm():
    """Importing this module is all that the parent of `python` tasks has to do."""


if __name__ == "__mp_main__":
    # A child that `multiprocessing` spawns runs this file again under that name, and needs the same imports.
    prepare()
    # It does not inherit -u, and a pool kills its workers with their output unwritten.
    sys.stdout.reconfigure(line_buffering=True)
