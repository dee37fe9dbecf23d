//! Kills, full disks, company and damage, at every stage that writes. `LITLABEL_KILLS` raises the number of kills.

mod stages;

use std::{
    env, fs,
    os::unix::process::ExitStatusExt,
    process::{Child, Command, Stdio},
    thread::sleep,
};

use litlabel_store::{WhenBusy, Workspace};

use self::stages::{MIGRATION, STAGES, Stage, stages_and_migration, state};
use crate::harness::{Lab, assert_mentions, exit_code, fails, succeeds};

fn start(command: &mut Command) -> Child {
    command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap()
}

/// Runs the stage as the `"$@"` of a shell script, under a program such as `unshare`.
fn within(lab: &Lab, stage: &Stage, under: &[&str], script: &str) -> Command {
    let (inner, mut outer) = (stage.command(lab), Command::new("env"));
    outer
        .current_dir(lab.path(""))
        .args(under)
        .args(["sh", "-c", script, "sh"])
        .arg(inner.get_program())
        .args(inner.get_args());
    outer
}

fn is_possible(under: &[&str]) -> bool {
    Command::new("env")
        .args(under)
        .arg("true")
        .output()
        .unwrap()
        .status
        .success()
}

/// Only a signal that ends the process counts.
fn interrupt(signal: i32, stages: &[&Stage], times: usize) {
    let mut rng = fastrand::Rng::with_seed(signal as u64);
    for stage in stages.iter().cycle().take(times) {
        let mut longest = stage.duration;
        let lab = loop {
            let lab = stage.before.copy();
            let mut child = start(&mut stage.command(&lab));
            sleep(longest.mul_f64(rng.f64()));
            if signal == 9 {
                child.kill().unwrap()
            } else {
                _ = succeeds(
                    Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]),
                )
            }
            if child.wait().unwrap().signal() == Some(signal) {
                break lab;
            }
            longest = longest.mul_f64(0.9);
            assert!(!longest.is_zero(), "the signal never arrives");
        };
        stage.assert_recovers(&lab);
    }
}

#[test]
fn a_kill_at_any_moment_loses_and_duplicates_nothing() {
    let stages = stages_and_migration();
    let kills = env::var("LITLABEL_KILLS").map_or(stages.len(), |count| count.parse().unwrap());
    interrupt(9, &stages, kills);
}

#[test]
fn a_migration_can_be_killed_at_any_moment() {
    interrupt(9, &[&MIGRATION], 12);
}

#[test]
fn nor_does_ctrl_c() {
    // A shell's background job ignores Ctrl-C, and so do its children. The program takes both signals alike.
    let is_heard = Command::new("sh")
        .args(["-c", "kill -2 $$"])
        .status()
        .unwrap()
        .signal()
        == Some(2);
    let stages = stages_and_migration();
    interrupt(if is_heard { 2 } else { 15 }, &stages, stages.len());
}

#[test]
fn a_full_disk_is_named_and_loses_nothing() {
    let (mut rng, own_mounts) = (fastrand::Rng::with_seed(0), ["unshare", "-rm"]);
    for stage in stages_and_migration() {
        if stage.line.starts_with("clean") {
            continue;
        }
        let mut room = rng.usize(..32);
        let (lab, error) = loop {
            let lab = stage.before.copy();
            // Where no small disk can be mounted, a limit on the size of files fails the same writes.
            let mut command = match is_possible(&own_mounts) {
                true => within(
                    &lab,
                    stage,
                    &own_mounts,
                    &format!(
                        "mv w was && mkdir w && mount -t tmpfs none w && cp -a was/. w && \
                     mount -o remount,size=$(($(du -sk w | cut -f1) + {room}))k none w && \
                     {{ \"$@\"; code=$?; cp -a w is && umount w && rmdir w && mv is w && exit $code; }}"
                    ),
                ),
                false => within(
                    &lab,
                    stage,
                    &[],
                    &format!("trap '' XFSZ; ulimit -f {room}; exec \"$@\""),
                ),
            };
            let output = command.output().unwrap();
            if !output.status.success() || room == 0 {
                break (lab, String::from_utf8(output.stderr).unwrap());
            }
            room /= 2;
        };
        assert!(
            error.contains("error: ")
                && (error.contains("No space left") || error.contains("too large")),
            "{}: {error}",
            stage.line
        );
        stage.assert_recovers(&lab);
    }
}

#[test]
fn a_read_only_workspace_refuses_every_writer_and_serves_readers() {
    let unprivileged = ["setpriv", "--bounding-set=-dac_override"];
    let under = if is_possible(&unprivileged) {
        &unprivileged[..]
    } else {
        &[]
    };
    for stage in stages_and_migration() {
        let lab = stage.before.copy();
        let before = lab.snapshot();
        let script = "chmod -R a-w w; \"$1\" -w w sql 'FROM descriptors' --format csv && \"$@\"; code=$?; chmod -R u+w w; exit $code";
        let mut command = within(&lab, stage, under, script);
        let output = if stage.line.starts_with("eval") {
            succeeds(&mut command)
        } else {
            fails(&mut command)
        };
        assert_mentions(
            &output,
            &["scope_note", "cannot write", "Permission denied"],
        );
        assert!(lab.snapshot() == before, "{}", stage.line);
    }
}

#[test]
fn a_second_writer_is_refused_or_waits_and_a_query_meanwhile_sees_a_whole_state() {
    // Measures and verdicts do not wait for a writer.
    let needs_the_lock =
        |stage: &&Stage| !stage.line.starts_with("eval") && !stage.line.starts_with("review");
    for stage in STAGES.iter().filter(needs_the_lock) {
        let lab = stage.before.copy();
        let holder = Workspace::edit(&lab.path("w"), WhenBusy::Refuse).unwrap();
        assert_eq!(exit_code(&mut stage.command(&lab)), 5, "{}", stage.line);
        let mut writers = [(); 2].map(|()| start(stage.command(&lab).arg("--wait")));
        drop(holder);
        let mut is_busy = true;
        // `clean` refuses to work beside a reader.
        while is_busy && !stage.line.starts_with("clean") {
            stage.assert_old_or_new(&state(&lab));
            is_busy = writers
                .iter_mut()
                .any(|writer| writer.try_wait().unwrap().is_none());
        }
        assert!(
            writers
                .iter_mut()
                .all(|writer| writer.wait().unwrap().success()),
            "{}",
            stage.line
        );
        assert_eq!(state(&lab), stage.new, "{}", stage.line);
    }
}

#[test]
fn a_damaged_part_is_named_and_never_read_and_its_stage_makes_it_again() {
    let mut rng = fastrand::Rng::with_seed(0);
    for (stage, next) in STAGES.iter().zip(&STAGES[1..]) {
        // Only the first sheet can make all the verdicts again.
        if stage.line.ends_with("--no-refit") {
            continue;
        }
        let lab = next.before.copy();
        let old = stage.before.snapshot();
        let is_new = |path: &std::path::PathBuf| {
            old.keys()
                .all(|known| known.file_name() != path.file_name())
        };
        let parts = lab.snapshot().into_iter().filter(|(path, _)| {
            path.extension().is_some_and(|kind| kind == "parquet") && is_new(path)
        });
        // A tf-idf model's run has no part.
        let Some((path, mut bytes)) = rng.choice(Vec::from_iter(parts)) else {
            continue;
        };
        let name = path.file_name().unwrap().to_str().unwrap();
        let query = format!(
            "SELECT count(*) FROM stored.{}",
            name.split('-').next().unwrap()
        );
        let place = rng.usize(..bytes.len());
        bytes[place] ^= 1;
        fs::write(&path, bytes).unwrap();
        for _ in ["changed", "deleted"] {
            assert_mentions(&lab.fails("status --verify"), &[name, "damaged"]);
            assert_eq!(exit_code(&mut lab.command(&["sql", &query])), 6, "{name}");
            let _ = fs::remove_file(&path);
        }
        if name.starts_with("verdict") {
            assert_mentions(&lab.fails(stage.line), &["import the sheets again"]);
            fs::rename(path.parent().unwrap(), lab.path("aside")).unwrap();
        }
        lab.run(stage.line);
        assert_eq!(state(&lab), stage.new, "{name} of `{}`", stage.line);
    }
}
