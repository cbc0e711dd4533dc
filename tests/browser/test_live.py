"""Pages while things change: actions, a growing log, and a server or a cluster that goes away."""

from harness import wait_for
from sample_jobs import STAY, blocked, running

BANNER = ".banner p"
REQUESTS = "return performance.getEntriesByType('resource').filter(e => e.name.includes('/api/')).length"


def test_a_job_is_cancelled_only_after_a_confirmation(page, cluster):
    job = running(cluster, "-J", "doomed")
    page.go(f"#/job/{job}")
    page.click("button", "Cancel…")
    page.see("doomed", "dialog[open]")
    assert page.focused() == "Keep it"
    page.click("dialog button", "Keep it")
    page.see_refresh()
    assert cluster.states(job) == ["RUNNING"]

    page.click("button", "Cancel…")
    page.click("dialog button", "Cancel the job")
    cluster.wait_for_state(job, "CANCELLED")
    page.see("It was cancelled after", ".answer")
    page.see_none(".lead > .actions > button")


def test_a_job_is_held_and_released(page, cluster):
    first, second = blocked(cluster)
    page.go(f"#/job/{second}")
    page.click("button", "Hold")
    page.see("It is on hold", ".answer")
    page.see("held", "#why")
    cluster.run("scancel", first)
    cluster.wait_for_end(first)
    assert cluster.out("squeue", "-h", "-j", second, "-o", "%r").startswith("JobHeld")

    page.click("button", "Release")
    cluster.wait_for_state(second, "RUNNING")
    page.see("It has run for", ".answer")


def test_a_log_grows_and_leaves_the_reader_in_peace(page, cluster):
    def append(text):
        with open(cluster.work / "feed", "a") as feed:
            feed.write(text)

    def is_at_end():
        return page.each(".log", "e.scrollHeight - e.scrollTop - e.clientHeight < 2") == [True]

    append("".join(f"step {number}\n" for number in range(200)))
    page.go(f"#/job/{running(cluster, wrap='exec tail -s 0.1 -c +1 -f feed')}")
    page.see("step 199", ".log")
    append("\x1b[31m10%\r50%")
    page.see("step 199 50%", ".log")
    append("\r100%\x1b[0m\nnaïve ✓\n")
    page.see("step 199 100% naïve ✓", ".log")
    assert is_at_end()

    select = "getSelection().setBaseAndExtent(e.firstChild.firstChild, 0, e.firstChild.firstChild, 6)"
    page.each(".log", f"(e.scrollTop = 0, {select})")
    append("more\n")
    assert page.see("✓ more", ".log").count("step 0") == 1
    assert page.each(".log", "[e.scrollTop, String(getSelection())]") == [[0, "step 0"]]


def test_a_requeued_jobs_log_begins_afresh(page, cluster):
    script = (
        'echo "$SLURM_RESTART_COUNT attempt${SLURM_RESTART_COUNT:+, from the checkpoint}."; exec sleep 3000'
    )
    job = running(cluster, wrap=script)
    page.go(f"#/job/{job}")
    page.see("attempt.", ".log")
    cluster.run("scontrol", "requeue", job)
    page.see("1 attempt, from the checkpoint.", ".log")


def test_errors_have_their_own_log(page, cluster):
    page.go(f"#/job/{running(cluster, '-e', 'errors', wrap=f'echo good; echo bad >&2; {STAY}')}")
    page.see_all(["good"], ".log")
    page.click("#log a", "Errors")
    page.see_all(["bad"], ".log")


def test_a_refresh_keeps_the_focus_and_what_was_typed(page, cluster):
    page.go("#/jobs")
    page.find("input").send_keys("late ")
    page.see("No jobs match", "#jobs")
    running(cluster, "-J", "late comer")
    page.see("late comer", "#jobs .name")
    page.press("c")
    assert page.each("input", "e.value") == ["late c"]


def test_a_hidden_page_asks_nothing(browser, serve, cluster):
    def hide(hidden):
        browser.script(
            "Object.defineProperty(document, 'hidden', {value: arguments[0], configurable: true});"
            "document.dispatchEvent(new Event('visibilitychange'))",
            hidden,
        )

    web = serve(cluster)
    browser.open(web.link)
    browser.go("#/jobs")
    browser.see("You have no job", ".answer")
    hide(True)
    before, start = browser.script(REQUESTS), web.get("api/jobs")["time"]
    wait_for(lambda: web.get("api/jobs")["time"] >= start + 4, "the time of three refreshes")
    assert browser.script(REQUESTS) <= before + 1  # one may have been under way

    running(cluster)
    hide(False)
    browser.see("You have 1 job running", ".answer")


def test_a_lost_server_is_reported_and_found_again(browser, serve, cluster):
    secret_file = f"--secret-file={cluster.work}/secret"
    web = serve(cluster, secret_file)
    browser.open(web.link)
    browser.see("No job is running", ".answer")
    web.stop()
    browser.see("Connection lost.", BANNER)
    running(cluster)
    browser.see("No job is running", ".answer")

    web.start()
    browser.see("1 job is running", ".answer")
    browser.see_none(BANNER)
    browser.excuse("net::ERR_")


def test_a_lost_cluster_is_reported_and_found_again(page, cluster):
    job = running(cluster)
    page.go(f"#/job/{job}")
    page.see("It has run for", ".answer")
    cluster.kill()
    page.see("The cluster cannot be reached.", BANNER)

    cluster.start()
    cluster.run("scancel", job)
    page.see("It was cancelled", ".answer")
    page.see_none(BANNER)
    page.excuse("status of 503")


def test_an_action_that_fails_says_so(browser, serve, cluster):
    _, second = blocked(cluster)
    web = serve(cluster)
    browser.open(web.link)
    browser.go(f"#/job/{second}")
    hold = browser.find("button", "Hold")
    web.stop()
    hold.click()
    browser.see("does not answer", ".actions .failure")
    browser.excuse("net::ERR_")
