"""Measures kddgen beside its peers, and prints Markdown tables of medians."""

import argparse
from functools import partial

import cases
import peers
from interfaces import Server, by_command, by_python, watching_memory
from timing import medians, row, table, timed


def verdict(ratio, target, met):
    return f"{ratio:.1f}x" + ("" if met else " **missed**"), f"{target:g}x"


def seconds_of(server, route, request):
    return lambda: server.download(route, request)[0]


def beside_peer(server, case, repeats):
    with watching_memory(server.process.pid) as server_peak:
        size = int(server.download(case.route, case.request)[2])
    http, ceiling, python, peer = medians(
        repeats,
        seconds_of(server, case.route, case.request),
        lambda: server.curl(f"/constant?size={size}")[0],
        partial(timed, partial(by_python, case.route, case.request)),
        partial(timed, partial(case.peer, case.request)) if case.peer else lambda: 0,
    )
    command, command_peak = sorted(by_command(case.route, case.request) for _ in range(3))[1]
    comparison = ("not run", "", "", "", "")
    if case.peer:
        ratio = verdict(peer / http, case.target, peer / http >= case.target)
        written = f"{peer / python:.1f}x"
        if case.written_target:
            met = peer / python >= case.written_target
            written = " for ".join(verdict(peer / python, case.written_target, met))
        comparison = (case.peer.__doc__, f"{peer:.2f}", *ratio, written)
    times = (f"{seconds:.2f}" for seconds in (http, python, command))
    memory = f"{server_peak[0]:.0f}, {command_peak:.0f}"
    row(case.name, f"{size / 1e6:.0f}", *times, *comparison, f"{ceiling / http:.0%}", memory)


def beside_itself(server, case, repeats):
    name, route, request, base, most = case
    peaks = []
    for each in (base, request):
        with watching_memory(server.process.pid) as peak:
            server.download(route, each)
        peaks.insert(0, f"{peak[0]:.0f}")
    slow, fast = medians(repeats, *(seconds_of(server, route, each) for each in (request, base)))
    ratio = verdict(slow / fast, most, slow / fast <= most)
    row(name, f"{slow:.2f}", f"{fast:.2f}", *ratio, ", ".join(peaks))


def singles(server, repeats):
    table("measure", "kddgen", "beside", "ratio", "target")
    for route, request in (
        ("lucs", {"rows": 1000, "columns": 30}),
        ("quest", {"rows": 100}),
        ("subspace", {"points": 100, "dimensions": 10}),
    ):
        small, health = medians(
            2,
            partial(server.latency, f"/v1/datasets/{route}", request),
            partial(server.latency, "/healthz"),
        )
        ratio = (
            verdict(small / health, 4, small <= 4 * health)
            if route == "lucs"
            else (f"{small / health:.1f}x", "")
        )
        name = f"{route} {' x '.join(map(str, request.values()))}, keep-alive"
        row(name, f"{small * 1e3:.2f} ms", f"/healthz {health * 1e3:.2f} ms", *ratio)


def huge_download():
    with Server() as server, watching_memory(server.process.pid) as peak:
        before = peak[0]
        total, first_byte, size = server.download(
            "subspace", {"points": 7_000_000, "dimensions": 50}
        )
    print(
        f"\nA {size / 1e9:.1f} GB ZIP from a fresh server: {total:.1f} s, first byte after "
        f"{first_byte * 1e3:.0f} ms, memory up by {peak[0] - before:.0f} MB from {before:.0f} MB."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ibm", help="path of the `gen` binary of IBM's Quest generator")
    parser.add_argument("--only", default="", help="run the cases whose name contains this")
    parser.add_argument("--repeats", type=int, default=9)
    options = parser.parse_args()
    with Server() as server:
        times = ("HTTP s", "Python s", "command s", "peer", "peer s", "peer / HTTP", "target")
        times += ("peer / Python",)
        table("case", "MB", *times, "of ceiling", "peak MB: server, command")
        for case in cases.beside_peers(options.ibm and peers.ibm_quest(options.ibm)):
            if options.only in case.name:
                beside_peer(server, case, options.repeats)
        table("case, over HTTP", "s", "base s", "ratio", "at most", "peak MB: case, base")
        for comparison in cases.beside_ourselves():
            if options.only in comparison[0]:
                beside_itself(server, comparison, options.repeats)
        if options.only in "singles":
            singles(server, options.repeats)
    if options.only in "huge":
        huge_download()


if __name__ == "__main__":
    main()
