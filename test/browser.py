"""Pages in a headless Chromium."""

import html
import json
import os
import re
import subprocess


def in_browser(page, script):
    """What the script returns when run in the page."""
    folder = page.parent
    with page.open("a") as file:
        file.write(f"<script>document.body.dataset.result = JSON.stringify((() => {{{script}}})())</script>")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync"
    flags += " disable-component-update dump-dom window-size=1400,900" + " no-sandbox" * (os.geteuid() == 0)
    command = ["chromium", *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={folder / 'profile'}"]
    command += ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"]  # it must reach no host
    dom = subprocess.run([*command, page.as_uri()], capture_output=True, text=True, timeout=90).stdout
    return json.loads(html.unescape(re.search(r'data-result="(.*?)"', dom)[1]))
