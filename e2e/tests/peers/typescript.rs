use std::process::Command;

use huahua_e2e::harness::{Driver, Rig, binary, repository};

huahua_e2e::on_both_drivers!(the_official_client_pairs_and_finishes_a_task);

fn the_official_client_pairs_and_finishes_a_task(driver: Driver) {
    let rig = Rig::start(driver);
    let mut client = Command::new("node");
    client.arg(repository().join("e2e/node/screen-task.mjs")).arg(binary("huahua-host"));
    client
        .args(["connect", &rig.daemon.card(&[])])
        .env("XDG_CONFIG_HOME", rig.computer.config_home());
    let (output, _) =
        rig.daemon.answering(&["approve"], || client.output().expect("Node is installed"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let apps = rig.phone.state().apps.clone();
    assert!(apps.airplane_mode);
    assert_eq!(apps.notes, ["Gate 12"]);
}
