"""Each page, against a real cluster: n1 and n2, with 16 CPUs each."""

import re

import pytest

from harness import ALICE, wait_for
from harness.programs import ROOT
from sample_jobs import STAY, blocked, ended, running

NAMES = "#jobs .name"


def test_an_empty_cluster_says_so_on_each_page(page):
    page.see("No job is running, and nothing waits.", ".answer")
    page.see("No job is waiting.", "#queue")
    page.click(".top a", "Plan")
    page.see("can start now on up to 32 CPUs of partition main", ".answer")
    page.click(".top a", "My jobs")
    page.see("sbatch", "#jobs .command")
    page.click(".top a", "Usage")
    page.see("Nothing has been billed", "#billing")
    page.go("#/node/n1")
    page.see("It is idle, and runs no job.", ".answer")


@pytest.mark.parametrize(
    "route, text",
    [
        ("#/job/404", "no such job"),
        ("#/node/n9", "no such node"),
        ("#/nothing", "no page"),
        ("#/job/%E0", "no page"),
    ],
)
def test_an_address_of_nothing_leads_back(page, route, text):
    page.go(route)
    page.see(text, ".answer")
    page.click("main a", "Back to the cluster")
    page.see("No job is running", ".answer")
    page.excuse("status of 404")


def test_the_cluster_follows_its_nodes_and_its_queue(page, cluster):
    first, second = blocked(cluster)
    page.see("1 job is running on 25% of the CPUs, and 1 job waits.", ".answer")
    page.see("n1 8 of 16", "#map .node.mixed")
    page.see("1 for nodes to come free", "#queue .reasons")
    assert re.search(r"in (2 h|1 h 59 min)", page.see(f"{second} second", "#queue tbody tr"))
    page.click("#queue a", "1 running")
    page.see(f"{first} first", "#queue tbody tr")

    cluster.run("scontrol", "update", "NodeName=n2", "State=DRAIN", "Reason=bad fan")
    page.see("n2 drained", "#map .node")
    page.see("Nodes in service 1 of 2", ".tile")
    page.click("#map .node", "n2")
    page.see("Reason: bad fan", ".lead")


def test_the_map_has_a_sites_partitions_and_switches(browser, serve, make_cluster):
    site = (
        (ROOT / "examples/sites/kassel.toml").read_text().replace('groups = ["project"]', 'users = ["root"]')
    )
    browser.open(serve(make_cluster(start=False).start_with_site(site)).link)
    browser.see("its-cs203", "#map .node")
    assert set(browser.texts("#map h3 a")) == {"exec", "mpi", "mpi1", "thphysik", "project"}
    assert "SwitchB its-cs202 0 of 12 its-cs203 0 of 12" in browser.texts("#map .switch")
    assert "its-cs1" not in browser.texts("#map .node strong")  # a login node


def test_the_map_of_a_thousand_nodes_fits_a_screen(browser, serve, make_cluster):
    browser.open(serve(make_cluster(nodes=1000, cpus=2, memory="1G")).link)
    browser.see("1,000 idle", "#map .legend")
    assert len(browser.texts("#map .node")) == 1000
    assert browser.find("#map").size["height"] < 600


def test_the_plan_shows_where_a_short_job_fits(page, cluster):
    first, second = blocked(cluster)
    later = ("StartTime=now+5hours", "Duration=60", "Nodes=n2", "Users=root", "Flags=MAINT")
    cluster.run("scontrol", "create", "ReservationName=upgrade", *later)
    page.go("#/plan")
    page.see("A job of 1 h can start now on up to 24 CPUs", ".answer")
    page.see("Maintenance upgrade", ".track .closure")
    page.see("second", ".track .planned")

    def places(selector):
        """Start and length in hours of the 8 that are shown, and the share of the node."""
        shares = "[e.offsetLeft, e.offsetWidth].map(x => Math.round(8 * x / e.parentNode.offsetWidth))"
        return page.each(f".track {selector}", f"[...{shares}, e.offsetHeight / e.parentNode.offsetHeight]")

    assert places(".started") == [[0, 2, 0.5]]
    assert places(".planned") == [[2, 1, 1], [2, 1, 1]]
    assert places(".room") == [[0, 1, 0.5], [0, 1, 1]]
    assert places(".closure") == [[5, 1, 1]]

    running(cluster, "-n", 24, "-t", 60)  # as promised
    page.see("No job of", ".answer")
    page.see_none(".track .room")
    page.click(".track .planned")
    page.see(f"Job {second} second", "h1")


def test_the_plan_has_no_room_for_a_job_that_would_delay_another(page, cluster):
    blocked(cluster)
    page.go("#/plan")
    page.click(".rooms a", "Free for 4")
    page.see("No job of 4 h can start now", ".answer")
    assert "fit=14400" in page.route()


def test_the_plan_shows_the_owners_hours(browser, serve, make_cluster):
    site = (ROOT / "examples/sites/luis.toml").read_text()
    browser.open(serve(make_cluster(start=False).start_with_site(site)).link)
    browser.click("#map h3 a", "fch")
    browser.click("#timeline a", "7")
    wait_for(lambda: len(browser.texts(".track .closure.owners")) >= 4 * 5, "five days on four nodes")


def test_my_jobs_are_searched_and_filtered_in_the_address(page, cluster):
    ended(cluster, "-J", "alpha one")
    ended(cluster, "-J", "alpha&two", wrap="exit 1")
    running(cluster, "-J", "beta")
    page.go("#/jobs")
    page.see("You have 1 job running, and none waiting.", ".answer")
    page.see_all(["beta", "alpha&two", "alpha one"], NAMES)
    assert re.search(r"Completed .*\d%", page.see("alpha one", "#jobs tr"))

    page.find("input").send_keys("alpha")
    page.see_all(["alpha&two", "alpha one"], NAMES)
    page.click("#jobs a", "Failed")
    page.see_all(["alpha&two"], NAMES)
    assert page.route() == "#/jobs?search=alpha&state=failed"

    page.open(page.driver.current_url)
    page.see_all(["alpha&two"], NAMES)
    page.find("input").send_keys("&x")
    page.click("#jobs .empty a", "Show all")
    page.see_all(["beta", "alpha&two", "alpha one"], NAMES)
    assert page.each("input", "e.value") == [""]


def test_an_array_is_one_line_and_has_its_tasks_by_the_page(page, cluster):
    array = ended(cluster, "-J", "sweep", "-a", "1-60", wrap='[ "$SLURM_ARRAY_TASK_ID" != 7 ]')
    page.go("#/jobs")
    assert "1 failed" in page.see("59 completed", "#jobs tbody tr")
    page.see_all(["sweep"], NAMES)

    page.click("#jobs td a")
    page.see("It is an array of 60 tasks", ".answer")
    page.click("#tasks a", "Next")
    page.see("51 to 60", "#tasks .pager")
    page.click("#tasks a", "Failed")
    page.see_all([f"{array}_7"], "#tasks td a")
    page.click("#tasks td a")
    page.see("It failed after", ".answer")


def test_a_waiting_job_says_why(page, cluster):
    first, second = blocked(cluster)
    page.go(f"#/job/{second}")
    page.see("It is waiting, and likely to start in", ".answer")
    page.see("too few free CPUs (n1)", "#why")

    cluster.run("scancel", first)
    page.see("It has run for", ".answer")
    page.see_none("#why")


def test_a_running_job_is_plotted_against_its_request(page, cluster):
    page.go(f"#/job/{running(cluster, '-c', 2, '--mem=300M')}")
    page.see("Asked for 300 MiB In use", "#samples .plot")
    page.see("Asked for 2 In use", "#samples .plot")
    assert all(page.each("#samples canvas", page.IS_PAINTED))


def test_an_ended_job_has_its_diagnosis(page, cluster):
    page.go(f"#/job/{ended(cluster, '-t', 60, wrap='simulaet')}")
    page.see("It failed after", ".answer")
    page.see("Exit code 127", ".facts")
    page.see("simulaet", "#doctor .advice")
    page.see("simulaet: not found", "#log")

    page.go(f"#/job/{ended(cluster, '-J', 'modest', '-t', 600, '--mem=8G', wrap='sleep 1')}")
    page.see("Healthy", "#doctor")
    page.see("--time=", "#fit .command")
    page.see("Time used <1% of 10 h", "#efficiency")


def test_a_node_has_its_history_and_its_jobs(page, cluster):
    ended(cluster, "-J", "earlier", "-w", "n1")
    ended(cluster, "-J", "elsewhere", "-w", "n2")
    running(cluster, "-J", "present", "-w", "n1", "-c", 4)
    page.go("#/node/n1?span=3600")
    page.see("jobs have 4 of its 16 CPUs", ".answer")
    page.see_all(["present", "earlier"], NAMES)
    page.see("CPUs Total 16 Allocated", "#history .plot")
    assert all(page.each("#history canvas", page.IS_PAINTED))
    page.go("#/?span=3600")
    page.see("CPUs Total 32 Allocated", "#history .plot")


def test_usage_shows_waste_only_to_administrators(browser, serve, cluster):
    ended(cluster, "-J", "idler", "-c", 16, wrap="sleep 2", user=ALICE)
    for user, sees_waste in ((ALICE, False), (None, True)):
        browser.open(serve(cluster, user=user).link)
        browser.click(".top a", "Usage")
        browser.see(ALICE.name, "#shares tbody tr")
        assert all(painted := browser.each("#billing canvas", browser.IS_PAINTED)) and painted
        assert browser.texts("#waste .name") == (["idler"] if sees_waste else [])
        assert ("no billing hours" in browser.see("You have used", ".answer")) == sees_waste


def test_another_users_job_has_no_log_and_no_buttons(browser, serve, cluster):
    job = running(cluster, wrap=f"echo private; {STAY}")
    browser.open(serve(cluster, user=ALICE).link)
    browser.go(f"#/job/{job}")
    browser.see("It has run for", ".answer")
    assert browser.texts("#log, .lead > .actions > button") == []
