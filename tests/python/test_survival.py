"""What would crash or hang a careless binding, each in an interpreter of its own. Also the manual and the example."""

import re
import textwrap
import unittest

from package import BUILD, MODELS, ROOT, run_python

PRELUDE = f"""
import gc, os, signal, tempfile, threading, time
import numpy as np
import weft

LLAMA = {str(MODELS / "llama")!r}
PROGRAM = {str(BUILD / "weft")!r}
X = np.ones((256, 256), np.float32)
KEPT = []

def chain(length):
    graph = weft.Graph()
    x, w = graph.input("x", "f32", X.shape), graph.weight("w", "f32", X.shape)
    for _ in range(length):
        x = weft.linear(x, w)
    graph.output("y", x)
    return graph

def session_of(length):
    return weft.Session(chain(length), {{"w": X / 256}})

def attempt(function, *arguments):
    try:
        function(*arguments)
    except (weft.Error, KeyboardInterrupt) as error:
        KEPT.append(error)  # with its frames, as an interactive session keeps it
        return str(error) or type(error).__name__
"""


class Survival(unittest.TestCase):
    def prints(self, expected, script):
        done = run_python("-c", PRELUDE + textwrap.dedent(script))
        self.assertEqual((done.returncode, done.stderr, done.stdout.strip()), (0, "", expected))

    def test_parts_outlive_what_they_came_from(self):
        script = """
            value = chain(1).find("y")
            with tempfile.TemporaryDirectory() as folder:
                chain(2).save(folder + "/a.weft", {"w": X / 256})
                session = weft.Session(weft.load(folder + "/a.weft"))
            stream = weft.Model(LLAMA).stream("a", max_tokens=5)
            gc.collect()
            y = session.run({"x": X})["y"]
            del session
            print(weft.relu(value), y.sum(), "".join(stream) == weft.Model(LLAMA).generate("a", max_tokens=5))
        """
        self.prints("<weft.Value f32 [256, 256]> 65536.0 True", script)

    def test_a_finalizer_that_uses_what_was_collected_with_it(self):
        script = """
            class Holder:
                def __del__(self):
                    print(attempt(self.session.run, {"x": X}), attempt(self.model.tokenize, "a"), sep="\\n")
            holder = Holder()
            holder.cycle, holder.session, holder.model = holder, session_of(1), weft.Model(LLAMA)
            del holder
            gc.collect()
        """
        self.prints("the object has been collected\nthe object has been collected", script)

    def test_files_that_are_cut_short_between_calls(self):
        script = """
            import shutil
            with tempfile.TemporaryDirectory() as folder:
                os.chdir(folder)
                shutil.copytree(LLAMA + "3", "sharded")
                chain(1).save("a.weft", {"w": X})
                graph, model, unmapped = weft.load("a.weft"), weft.Model("sharded"), weft.Model("sharded", mmap=False)
                session, text = weft.Session(graph), model.generate("a", max_tokens=3)
                os.truncate("a.weft", 0)
                os.truncate("sharded/model-00002-of-00002.safetensors", 0)
                os.chdir("/")
                uses = (session.run, {"x": X}), (weft.Session, graph), (graph.save, folder + "/b"), (model.logits, [1])
                print(*(attempt(*use).endswith("must be loaded again") for use in uses))
                print(unmapped.generate("a", max_tokens=3) == text)
        """
        self.prints("True True True True\nTrue", script)

    def test_a_worker_that_dies(self):
        script = """
            import logging, subprocess
            logging.disable()
            command = PROGRAM, "worker", "-H", "127.0.0.1", "-p", "0", "-t", "1", "-dev", "cpu"
            with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as worker:
                try:
                    os.environ["WEFT_RPC"] = worker.stdout.readline().split()[-1]
                    spare, used = (
                        weft.Session(chain(2), {"w": X / 256}, devices="rpc:0", device_layers=layers)
                        for layers in (None, 1)
                    )
                    model = weft.Model(LLAMA, devices="rpc:0", device_layers=2, context_length=64)
                    text = model.generate("a", max_tokens=5)
                    print(used.run({"x": X})["y"].sum())
                finally:
                    worker.kill()
            attempt(used.run, {"x": X})
            print(KEPT[0].status.name, spare.run({"x": X})["y"].sum(), model.generate("a", max_tokens=5) == text)
        """
        self.prints("65536.0\nDEVICE_LOST 65536.0 True", script)

    def test_closing_while_another_thread_runs(self):
        script = """
            def repeat(session):
                while True:
                    assert session.run({"x": X})["y"].sum() == X.size
                    started.set()
            ends = set()
            for _ in range(5):
                session, started = session_of(20), threading.Event()
                thread = threading.Thread(target=lambda: ends.add(attempt(repeat, session)))
                thread.start()
                started.wait()
                session.close()
                thread.join()
            print(*ends)
        """
        self.prints("the session is closed", script)

    def test_a_callback_that_uses_and_closes_the_session_that_it_interrupted(self):
        script = """
            class Meddler(dict):
                def items(self):
                    print(attempt(session.run, {"x": X}))
                    session.close()
                    gc.collect()
                    return super().items()
            session = session_of(1)
            print(session.run(Meddler(x=X))["y"].sum())
        """
        self.prints("the session cannot be used by a callback or a handler that interrupted its use\n65536.0", script)

    def test_ctrl_c_at_any_moment_leaves_everything_usable(self):
        script = """
            print(attempt(lambda: weft.Model(LLAMA, progress=lambda *_: signal.raise_signal(signal.SIGINT))))
            # As with any finalizer, Python reports and drops a Ctrl-C that lands in one.
            import sys
            sys.unraisablehook = lambda _: signal.setitimer(signal.ITIMER_REAL, 1e-4)
            signal.signal(signal.SIGALRM, signal.default_int_handler)
            session, model = session_of(1), weft.Model(LLAMA, devices="cpu")
            text = model.generate("abc", max_tokens=8)
            def until_interrupted(work, seconds):
                signal.setitimer(signal.ITIMER_REAL, seconds)
                while True:
                    work()
            ends = set()
            works = lambda: session.run({"x": X}), lambda: model.generate("abc", max_tokens=8), lambda: chain(2)
            for i, work in enumerate(works * 300):
                ends.add(attempt(until_interrupted, work, 1e-5 + i * 2e-6))
            print(*ends, session.run({"x": X})["y"].sum(), model.generate("abc", max_tokens=8) == text)
        """
        self.prints("KeyboardInterrupt\nKeyboardInterrupt 65536.0 True", script)

    def test_a_forked_child_is_told_to_make_its_own(self):
        script = """
            import warnings
            warnings.simplefilter("ignore", DeprecationWarning)
            graph = chain(2)
            session = weft.Session(graph, {"w": X / 256})
            session.run({"x": X})
            if not os.fork():
                print(attempt(session.run, {"x": X}))
                del session
                print(weft.run(graph, {"x": X}, weights={"w": X / 256})["y"].sum())
                raise SystemExit
            print(os.wait()[1], session.run({"x": X})["y"].sum())
        """
        self.prints("the session was made before a fork, so this process must make its own\n65536.0\n0 65536.0", script)

    def test_leaving_while_a_daemon_thread_runs(self):
        script = """
            session, started = session_of(200), threading.Event()
            def repeat():
                while True:
                    started.set()
                    session.run({"x": X})
            threading.Thread(target=repeat, daemon=True).start()
            started.wait()
            time.sleep(0.02)
            print("done")
        """
        self.prints("done", script)

    def test_memory_is_given_back(self):
        script = """
            def resident():
                return int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGESIZE")
            def cycle(count):
                for _ in range(count):
                    session_of(2).run({"x": X})
                    weft.Model(LLAMA, devices="cpu").generate("a", max_tokens=2)
                gc.collect()
                return resident(), len(os.listdir("/proc/self/task")), len(os.listdir("/proc/self/fd"))
            before, after = cycle(10), cycle(100)
            print(after[0] - before[0] < 4 << 20, after[1:] == before[1:])
        """
        self.prints("True True", script)


class Manual(unittest.TestCase):
    def test_the_example(self):
        self.assertEqual(run_python(ROOT / "examples/graph.py").stdout, "[[14.5  1. ]\n [10.5  0. ]]\n")

    def test_the_manuals_code_runs(self):
        blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
        code = re.sub(r'"hf:[^"]*"', repr(str(MODELS / "llama")), "".join(blocks))
        code = code.replace("tokenize_chat(messages", 'tokenize_chat(messages, template="chatml"')
        done = run_python(
            "-c", f"import os, tempfile\nhere = tempfile.TemporaryDirectory()\nos.chdir(here.name)\n{code}"
        )
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertGreater(len(blocks), 2)
