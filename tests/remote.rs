//! The remote cache. The tests that need `redis-server` or seaweedfs's `weed` run with `--ignored`.

use std::{
    fs,
    io::{Read, Write},
    net::{TcpListener, TcpStream},
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

use crate::support::{
    Run, Sandbox, TARGETS,
    cached::{COMPILE, Project},
    fixture,
};

const REMOTE: &str = "CARGO_HIPIFY_REMOTE_CACHE";
const PASSWORD: &str = "very/secret";
const ESCAPED_PASSWORD: &str = "very%2Fsecret";

/// A server on loopback, stopped when dropped.
struct Server(Child);

impl Server {
    fn start(command: &mut Command, is_ready: impl Fn() -> bool) -> Self {
        let server = Self(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        assert!((0..1200).inspect(|_| thread::sleep(Duration::from_millis(100))).any(|_| is_ready()));
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn free_ports<const COUNT: usize>() -> [u16; COUNT] {
    [(); COUNT].map(|()| TcpListener::bind("127.0.0.1:0").unwrap()).map(|it| it.local_addr().unwrap().port())
}

/// A clean checkout in another folder, with an empty cache, compiles nothing.
fn assert_shares(url: &str) {
    let (first, second) = (Project::new(), Project::new());
    let objects = [&first, &second].map(|project| project.object(project.hipify(COMPILE).env(REMOTE, url)));
    assert!(objects[0] == objects[1]);
    assert_eq!([first.hits_and_misses(), second.hits_and_misses()], [(0, 1), (1, 0)]);
    second.build();
    assert_eq!(second.hits_and_misses(), (2, 0));
}

/// Two compiles in one build succeed, with one warning that holds no password.
fn assert_warns_once(url: &str, cause: &str) {
    let project = Project::new();
    let built = project.hipify(&format!("exec -- sh -c '{COMPILE} && {COMPILE} -O1'")).env(REMOTE, url).finish();
    assert_eq!((built.code, built.stderr.matches("warning").count()), (Some(0), 1), "{}", built.stderr);
    assert!(built.stderr.contains(cause) && !built.stderr.contains("secret"), "{}", built.stderr);
}

#[test]
fn a_folder_is_shared_and_can_be_read_only() {
    let (store, untrusted) = (Sandbox::new(), Project::new());
    let url = url::Url::from_file_path(store.path("")).unwrap();
    untrusted.hipify(COMPILE).env(REMOTE, url.as_str()).env("CARGO_HIPIFY_REMOTE_READ_ONLY", "1").succeeds();
    assert!(!store.path("results-v1").exists());
    assert_shares(url.as_str());

    for entry in walkdir::WalkDir::new(store.path("results-v1")).min_depth(2) {
        fs::write(entry.unwrap().path(), zstd::encode_all(&[0; 100][..], 0).unwrap()).unwrap();
    }
    let after_damage = Project::new();
    assert!(after_damage.object(after_damage.hipify(COMPILE).env(REMOTE, url.as_str())) == untrusted.build());
}

#[test]
fn a_dead_or_silent_remote_costs_one_wait_and_one_warning() {
    let [closed] = free_ports();
    assert_warns_once(&format!("redis://:{ESCAPED_PASSWORD}@127.0.0.1:{closed}"), "cannot be read");

    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    assert_warns_once(
        &format!("s3://key:{ESCAPED_PASSWORD}@bucket?endpoint=http://{}", silent.local_addr().unwrap()),
        "too slow",
    );
    silent.set_nonblocking(true).unwrap();
    assert_eq!(silent.incoming().map_while(Result::ok).count(), 1);
}

#[test]
fn a_bad_address_is_refused_without_being_repeated() {
    for url in ["ftp://:secret@127.0.0.1", "redis://:secret@127.0.0.1/x", "s3://bucket?key=secret", "secret"] {
        let message = Project::new().hipify("exec -- true").env(REMOTE, url).fails_with(&[REMOTE, "file:///folder"]);
        assert!(!message.contains("secret"), "{message}");
    }
}

#[test]
#[ignore = "needs redis-server"]
fn redis_is_shared() {
    let [port] = free_ports();
    let _server = redis(port);
    assert_shares(&format!("redis://:{ESCAPED_PASSWORD}@127.0.0.1:{port}/2"));
    assert_warns_once(&format!("redis://:wrong-secret@127.0.0.1:{port}"), "cannot be read");
}

#[test]
#[ignore = "needs weed"]
fn s3_is_shared() {
    let data = Sandbox::new();
    let (_server, url) = s3(&data);
    assert_shares(&url);
    assert_warns_once(&url.replace(ESCAPED_PASSWORD, "wrong-secret"), "denies access");
}

#[test]
#[ignore = "needs redis-server and weed"]
fn candles_kernels_come_from_each_kind_of_remote() {
    let (data, [port]) = (Sandbox::new(), free_ports());
    let (_redis, (_s3, s3_url)) = (redis(port), s3(&data));
    let redis_url = format!("redis://:{ESCAPED_PASSWORD}@127.0.0.1:{port}");
    for url in [data.path("folder").to_str().unwrap(), &redis_url, &s3_url] {
        let misses = [(); 2].map(|()| {
            let checkout = Project(Sandbox::new());
            for file in ["Cargo.toml", "Cargo.lock", "src/main.rs"] {
                checkout.0.write(file, fs::read(fixture("candle").join(file)).unwrap());
            }
            let arguments = format!("build --locked --package candle-kernels --gfx {}", TARGETS[1]);
            checkout.hipify(&arguments).env(REMOTE, url).succeeds();
            checkout.hits_and_misses()
        });
        assert_eq!(misses, [(0, 11), (11, 0)], "{url}");
    }
}

fn redis(port: u16) -> Server {
    let mut command = Command::new("redis-server");
    command.args(["--bind", "127.0.0.1", "--port", &port.to_string(), "--save", "", "--requirepass", PASSWORD]);
    Server::start(&mut command, || TcpStream::connect(("127.0.0.1", port)).is_ok())
}

/// A server with the bucket `kernels`, and its URL.
fn s3(data: &Sandbox) -> (Server, String) {
    let identities = serde_json::json!({ "identities": [
        { "name": "ci", "credentials": [{ "accessKey": "key", "secretKey": PASSWORD }], "actions": ["Admin"] }
    ]});
    let mut command = Command::new("weed");
    command.args("server -s3 -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -s3.port.iceberg=0".split(' '));
    command
        .args(["-master.volumeSizeLimitMB=64", "-volume.max=100", "-master.raftHashicorp", "-dir=."])
        .current_dir(data.path(""));
    command.arg("-s3.config").arg(data.write("identities.json", identities.to_string()));
    let ports: [u16; 8] = free_ports();
    for (service, ports) in ["s3", "filer", "master", "volume"].iter().zip(ports.chunks(2)) {
        command.args([format!("-{service}.port={}", ports[0]), format!("-{service}.port.grpc={}", ports[1])]);
    }
    // Storing a file through the filer makes the bucket, and shows that the volumes are up.
    let store_a_file = || {
        let (mut filer, mut answer) = (TcpStream::connect(("127.0.0.1", ports[2])).ok()?, String::new());
        write!(filer, "PUT /buckets/kernels/ready HTTP/1.0\r\nContent-Length: 2\r\n\r\nok").ok()?;
        filer.read_to_string(&mut answer).ok()?;
        answer.contains(" 201 ").then(|| TcpStream::connect(("127.0.0.1", ports[0])).ok())?
    };
    let server = Server::start(&mut command, || store_a_file().is_some());
    (server, format!("s3://key:{ESCAPED_PASSWORD}@kernels/team?endpoint=http://127.0.0.1:{}", ports[0]))
}
