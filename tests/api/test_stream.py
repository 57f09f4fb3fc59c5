import json

import msgpack
import numpy as np
import pytest
from websockets.exceptions import ConnectionClosed

from tests.server import eventually


def receive(socket, seconds=30):
    return json.loads(socket.recv(seconds))


def frames_until(socket, done, acknowledge=False):
    frames = []
    while not frames or not done(frames[-1]):
        frames.append(receive(socket))
        if acknowledge:
            socket.send('{"type": "ack"}')
    return frames


def finished(frame):
    return frame["state"] == "finished"


def joined(frames, first=0):
    """The errors of successive frames, which must leave no gap."""
    errors = []
    for frame in frames:
        assert frame["first_epoch"] == first + len(errors)
        errors += frame["sse"]
        assert frame["epoch"] == first + len(errors) - 1
    return errors


def test_frames_carry_every_error_and_pictures_of_their_own_epoch(server):
    path = server.create(paused=True, stop={"epochs": 5000})
    with server.stream(path) as socket:
        frames = [receive(socket)]
        server.call("POST", f"{path}/resume")
        frames += frames_until(socket, finished)
    assert joined(frames) == server.call("GET", f"{path}/history")["sse"]
    for frame in (frames[0], frames[len(frames) // 2], frames[-1]):
        assert (
            frame["weights"]
            == server.call("GET", f"{path}/weights", epoch=frame["epoch"])["weights"]
        )
        surfaces = server.call("GET", f"{path}/surfaces", epoch=frame["epoch"])["surfaces"]
        np.testing.assert_allclose(frame["surfaces"], surfaces, atol=1e-6)


def test_a_paced_session_sends_a_frame_for_each_epoch(server):
    path = server.create(paused=True, pace=10, stop={"epochs": 8})
    with server.stream(path) as socket:
        receive(socket)
        server.call("POST", f"{path}/resume")
        frames = frames_until(socket, finished)
    assert [frame["epoch"] for frame in frames if frame["sse"]] == list(range(1, 9))


def test_a_late_viewer_catches_up_in_bounded_frames(server):
    path, _ = server.train(data={"samples": 16}, stop={"epochs": 30_000})
    history = server.call("GET", f"{path}/history")["sse"]
    for query, first in [
        ("", 0),
        ("since=29000", 29_000),
        ("history=false", 30_000),
        ("since=9&run=4", 0),
    ]:
        with server.stream(path, query) as socket:
            frames = frames_until(socket, finished)
        assert joined(frames, first) == history[first:]
        assert max(len(frame["sse"]) for frame in frames) <= 8192
        assert frames[-1]["surfaces"]


def test_msgpack_frames_hold_raw_float32(server):
    path, _ = server.train(stop={"epochs": 7})
    with server.stream(path, "format=msgpack&surface_stride=4") as socket:
        frame = msgpack.unpackb(socket.recv(30))
    expected = {
        "sse": server.call("GET", f"{path}/history")["sse"],
        "weights": server.call("GET", f"{path}/weights")["weights"][1],
        "surfaces": np.array(server.call("GET", f"{path}/surfaces")["surfaces"][1])[::4, ::4],
    }
    for name, values in expected.items():
        raw = frame[name] if name == "sse" else frame[name][1]
        assert raw == np.array(values, "<f4").tobytes()


def test_training_waits_for_a_viewer_who_wants_every_epoch(server):
    path = server.create(paused=True, stop={"epochs": 300})
    with server.stream(path, "every_epoch=true&window=1&surface_rate=0") as socket:
        frames = [receive(socket)]
        server.call("POST", f"{path}/resume")
        server.reach(path, 1)
        server.train()
        assert server.call("GET", path)["epoch"] < 32
        socket.send('{"type": "ack"}')
        frames += frames_until(socket, finished, acknowledge=True)
    assert [frame["epoch"] for frame in frames if frame["sse"]] == list(range(301))
    assert all(frame["weights"] and frame["surfaces"] is None for frame in frames)


def test_a_slow_viewer_delays_nobody_and_then_skips_to_the_newest_picture(server):
    path = server.create(paused=True)
    with server.stream(path, "window=1") as socket:
        first = receive(socket)
        server.call("POST", f"{path}/resume")
        assert server.finish(path)["epoch"] == 1000
        with pytest.raises(TimeoutError):
            socket.recv(0.2)
        socket.send('{"type": "ack"}')
        assert len(joined([first, receive(socket)])) == 1001


def test_a_surface_rate_thins_the_surfaces_but_the_last_frame_has_them(server):
    path = server.create(pace=60, stop={"epochs": 30}, paused=True)
    with server.stream(path, "surface_rate=0.001") as socket:
        frames = [receive(socket)]
        server.call("POST", f"{path}/resume")
        frames += frames_until(socket, finished)
    assert [frame["epoch"] for frame in frames if frame["surfaces"]] == [0, 30]


def test_an_update_is_logged_and_frames_say_which_revision_trained_them(server):
    path = server.create(pace=60, stop={"epochs": None})
    with server.stream(path) as socket:
        frames = frames_until(socket, lambda frame: frame["epoch"] > 3)
        socket.send('{"type": "update", "trainer": {"gain_hidden": 0.02}}')
        frames += frames_until(socket, lambda frame: frame["revision"] == 1)
    [change] = server.call("POST", f"{path}/pause")["changes"]
    assert all(frame["revision"] == (frame["epoch"] > change["epoch"]) for frame in frames)
    news = [frame for frame in frames if frame.get("changes")]
    assert [(f["changes"], f["current"]["trainer"]["gain_hidden"]) for f in news] == [
        ([change], 0.02)
    ]


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("{", "not valid JSON"),
        (b"\xff\x00", "not valid JSON"),
        ("[" * 5000, "not valid JSON"),
        ('{"type": "update", "trainer": {"\\ud800": 1}}', "not valid JSON"),
        ("[]", '"ack" or "update"'),
        ('{"type": "update", "trainer": {"gain_hidden": NaN}}', "trainer.gain_hidden"),
        ('{"type": "update", "seed": 1}', "seed"),
    ],
    ids=range(7),
)
def test_a_bad_message_gets_an_error_and_the_socket_stays_open(server, message, cause):
    path = server.create(paused=True)
    with server.stream(path) as socket:
        receive(socket)
        socket.send(message)
        error = receive(socket)
        assert error["type"] == "error"
        assert cause in error["detail"]
        assert server.call("POST", f"{path}/step")["revision"] == 0
        assert frames_until(socket, lambda frame: frame["epoch"] == 1)


def test_a_restart_begins_the_frames_again(server):
    path, _ = server.train(stop={"epochs": 40})
    with server.stream(path) as socket:
        before = frames_until(socket, finished)
        server.call("POST", f"{path}/restart")
        after = frames_until(socket, finished)
    assert {frame["run"] for frame in after} == {1}
    assert joined(after) == joined(before)


def close_code(socket):
    with pytest.raises(ConnectionClosed) as closed:
        eventually(lambda: not socket.recv(30))
    return closed.value.rcvd.code


def test_the_socket_closes_with_a_code_that_says_why(server):
    path = server.create(paused=True)
    with server.stream("/sessions/nothing") as socket:
        assert close_code(socket) == 4404
    with server.stream(path, "window=0") as socket:
        assert "window" in receive(socket)["detail"]
        assert close_code(socket) == 4422
    with server.stream(path) as socket:
        socket.send("x" * 70_000)
        assert close_code(socket) == 1009
    with server.stream(path) as socket:
        receive(socket)
        server.call("DELETE", path)
        assert close_code(socket) == 4404
