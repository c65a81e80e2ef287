"""Time a git revision and the working tree, and fail if the time ratio of a case exceeds MAX_TIME_RATIO.

    python benchmarks/compare_revisions.py REVISION [pytest options, such as -k family]

Both builds run the benchmark files of the working tree, so those files must use only the public API.

pytest-benchmark's --benchmark-compare uses a single run, in which timing noise causes false positives among hundreds of
cases. This script reruns each case above MAX_TIME_RATIO on both builds, and compares the minimum times.
"""

import compileall
import json
import os
import subprocess
import sys
import tempfile
from math import inf
from pathlib import Path

REPOSITORY_ROOT = Path(__file__).parent.parent
MAX_TIME_RATIO = 1.25
MAX_RETRY_COUNT = 4
REVISION_TIMEOUT_SECONDS = 15  # A case can take minutes in a revision where it is quadratic. It is then not compared.


def install_revision(revision, temporary_directory):
    """Build `revision` in temporary_directory, and return the directory that contains its package."""
    source_directory, site_directory = temporary_directory / "source", temporary_directory / "site"
    source_directory.mkdir()
    archive = subprocess.check_output(["git", "archive", revision], cwd=REPOSITORY_ROOT)
    subprocess.run(["tar", "-x", "-C", source_directory], input=archive, check=True)
    install_command = [sys.executable, "-m", "pip", "--quiet", "install", "--no-deps", "--no-build-isolation"]
    subprocess.run([*install_command, "--target", site_directory, source_directory], check=True)
    return site_directory


def time_cases(site_directory, pytest_arguments, min_seconds_by_case, report_path):
    """Run the benchmarks on the package in site_directory, update min_seconds_by_case, and return the process.

    A failed case does not raise an error, because an older revision may not support the feature that it measures.
    """
    report_path.unlink(missing_ok=True)
    command = [sys.executable, "-m", "pytest", "--quiet", "--no-reference", "--benchmark-json", report_path]
    environment = os.environ | {"PYTHONPATH": str(site_directory)}
    process = subprocess.run([*command, *pytest_arguments], cwd=REPOSITORY_ROOT, env=environment, capture_output=True)
    report_text = report_path.read_text() if report_path.exists() else ""
    for record in json.loads(report_text or "{}").get("benchmarks", ()):
        case = record["fullname"]
        min_seconds_by_case[case] = min(min_seconds_by_case.get(case, inf), record["stats"]["min"])
    return process


def main(revision, *pytest_options):
    revision_seconds, worktree_seconds = {}, {}
    pytest_arguments = ["benchmarks", *pytest_options]
    # pip writes the bytecode of the revision, so the working tree needs it too for a comparable start-up time.
    compileall.compile_dir(REPOSITORY_ROOT / "src", quiet=1)
    with tempfile.TemporaryDirectory() as temporary_directory:
        site_directory = install_revision(revision, Path(temporary_directory))
        report_path = Path(temporary_directory, "times.json")
        for _ in range(1 + MAX_RETRY_COUNT):
            revision_arguments = [*pytest_arguments, f"--case-timeout={REVISION_TIMEOUT_SECONDS}"]
            time_cases(site_directory, revision_arguments, revision_seconds, report_path)
            process = time_cases(REPOSITORY_ROOT / "src", pytest_arguments, worktree_seconds, report_path)
            if process.returncode:
                sys.exit(
                    f"{process.stdout.decode()}pytest exited with status {process.returncode} in the working tree."
                )
            ratios = {
                case: seconds / revision_seconds[case]
                for case, seconds in worktree_seconds.items()
                if case in revision_seconds
            }
            regressions = [case for case, ratio in ratios.items() if ratio > MAX_TIME_RATIO]
            if not regressions:
                break
            pytest_arguments = ["--long", *regressions]
    for case in sorted(ratios, key=ratios.get):
        print(f"{ratios[case]:6.2f}  {case}")
    print(f"{len(regressions)} of {len(ratios)} cases have a time ratio above {MAX_TIME_RATIO} relative to {revision}.")
    sys.exit(bool(regressions) or not ratios)


if __name__ == "__main__":
    main(*sys.argv[1:])
