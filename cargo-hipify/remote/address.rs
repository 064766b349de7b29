//! The URL of a remote cache.

use std::fmt;

use hipify_toolkit::{remote::VARIABLE, variable};
use opendal::{Operator, services};
use percent_encoding::percent_decode_str;
use url::Url;

const S3_PARAMETERS: [&str; 3] = ["endpoint", "region", "instance-credentials"];

/// Prints without its credentials.
pub struct Address(Url);

impl Address {
    /// No error repeats `text`, which may hold a password.
    pub fn parse(text: &str) -> Result<Self, String> {
        let forms = "`file:///folder`, `s3://bucket/prefix?region=…&endpoint=…` or `redis://:password@host:port/db`";
        let invalid = |problem: &str| format!("{VARIABLE} {problem}: it must be {forms}");
        let url = Url::from_file_path(text).or_else(|()| Url::parse(text)).map_err(|_| invalid("is not a URL"))?;
        let (is_complete, parameters): (_, &[_]) = match url.scheme() {
            "file" => (url.to_file_path().is_ok(), &[]),
            "s3" => (url.has_host(), &S3_PARAMETERS),
            "redis" | "rediss" => (url.has_host() && database(&url).is_some(), &[]),
            _ => return Err(invalid("names an unknown kind of store")),
        };
        if url.query_pairs().any(|(name, _)| !parameters.contains(&&*name)) {
            return Err(invalid("has an unknown parameter"));
        }
        if is_complete { Ok(Self(url)) } else { Err(invalid("is malformed")) }
    }

    pub fn operator(&self) -> opendal::Result<Operator> {
        let url = &self.0;
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy();
        let (path, user, password) =
            (decoded(url.path()), decoded(url.username()), decoded(url.password().unwrap_or("")));
        match url.scheme() {
            "file" => Operator::new(services::Fs::default().root(&path).atomic_write_dir(&format!("{path}/partial"))),
            "s3" => {
                let parameter = |name| url.query_pairs().find(|pair| pair.0 == name).map(|pair| pair.1.into_owned());
                let region =
                    parameter("region").or_else(|| ["AWS_REGION", "AWS_DEFAULT_REGION"].into_iter().find_map(variable));
                let s3 = services::S3::default().bucket(url.host_str().unwrap_or_default()).root(&path);
                let s3 = s3
                    .region(region.as_deref().unwrap_or("us-east-1"))
                    .endpoint(&parameter("endpoint").unwrap_or_default());
                let s3 = s3.access_key_id(&user).secret_access_key(&password);
                // Outside a cloud, asking the instance for credentials is only a wait.
                let asks_instance = parameter("instance-credentials").as_deref() == Some("true");
                Operator::new(if asks_instance { s3 } else { s3.disable_ec2_metadata() })
            }
            _ => {
                let redis = services::Redis::default().endpoint(&self.server()).db(database(url).unwrap_or(0));
                Operator::new(redis.username(&user).password(&password).root("/cargo-hipify"))
            }
        }
    }

    fn server(&self) -> String {
        format!("{}://{}", self.0.scheme(), &self.0[url::Position::BeforeHost..url::Position::AfterPort])
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        // A password with an unescaped slash ends up in a URL's path, so only a folder's is shown.
        write!(formatter, "{}{}", self.server(), if self.0.scheme() == "file" { self.0.path() } else { "" })
    }
}

fn database(url: &Url) -> Option<i64> {
    match url.path().trim_start_matches('/') {
        "" => Some(0),
        number => number.parse().ok(),
    }
}
