import logging
import os
import select
import signal

import pytest

from hanoi_robot.control import log_file


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_that_is_forked_while_a_line_is_being_written_can_exit(tmp_path, mocker):
    """The log is a pipe that is too small for the line, so its writer is held in mid-write."""
    mocker.patch.object(log_file._LogFile, "shouldRollover", return_value=False)
    os.mkfifo(tmp_path / log_file.FILE_NAME)
    with log_file.logging_to(tmp_path):
        log_file.package_log.info("x" * 200_000)
        with (tmp_path / log_file.FILE_NAME).open("rb") as pipe:
            assert select.select([pipe], [], [], 30)[0]
            child = os.fork()
            if not child:
                signal.signal(signal.SIGALRM, signal.SIG_DFL)
                signal.alarm(10)
                try:
                    logging.shutdown()  # As at the end of any program.
                finally:
                    os._exit(0)
            _, status = os.waitpid(child, 0)
            line = pipe.readline()
    assert status == 0
    assert line.endswith(b" INFO " + b"x" * 200_000 + b"\n")
