import os

import pytest

pytest.register_assert_rewrite("support")


def pytest_configure():
    """The package comes from the checkout and its library from the build, in children too."""
    from support import BUILD, ROOT  # only after the call above

    os.environ["IMGPRE_LIBRARY"] = str(BUILD / "libimgpre.so.1")
    folders = [str(ROOT / "src" / "python"), os.environ.get("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, folders))


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    """Where CI has the test data, a test that skips for want of them has lost its way to them."""
    from support import DATA  # only after the call above

    report = (yield).get_result()
    if report.skipped and "IMGPRE_CI" in os.environ and DATA.is_dir():
        reason = str(report.longrepr)
        if "IMGPRE_DATA" in reason or "empty parameter set" in reason:
            report.outcome, report.longrepr = "failed", f"{DATA} exists, yet: {reason}"


@pytest.fixture
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
