//! No test here opens a socket: the only transport is one that notes requests and fails them.

use std::sync::{Arc, Mutex};

use aws_smithy_runtime_api::client::http::{HttpConnector, HttpConnectorFuture};
use aws_smithy_runtime_api::client::orchestrator::HttpRequest;
use aws_smithy_runtime_api::client::result::ConnectorError;

use super::*;

const KEYS: [(&str, &str); 2] = [
    ("AWS_ACCESS_KEY_ID", "id"),
    ("AWS_SECRET_ACCESS_KEY", "secret"),
];

#[derive(Clone, Debug, Default)]
struct InMemory(Arc<Mutex<Vec<String>>>);

impl HttpConnector for InMemory {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        self.0.lock().unwrap().push(request.uri().to_owned());
        HttpConnectorFuture::ready(Err(ConnectorError::user("kept in memory".into())))
    }
}

#[derive(Default)]
struct Machine {
    config: &'static str,
    pins: Pins,
    variables: Vec<(&'static str, &'static str)>,
    aws_config: &'static str,
    stored_key: Option<&'static str>,
    http: InMemory,
}

impl Machine {
    #[expect(
        deprecated,
        reason = "its replacement is in a crate internal to the SDK"
    )]
    async fn account(&self) -> Result<Option<Account>, ModelError> {
        use aws_config::profile::profile_file::{ProfileFileKind, ProfileFiles};
        let environment = Environment {
            stored_key: self.stored_key.map(|key| key.to_owned().into()),
            variables: (self.variables.iter())
                .map(|&(name, value)| (name.into(), value.into()))
                .collect(),
            aws_files: ProfileFiles::builder()
                .with_contents(ProfileFileKind::Config, self.aws_config)
                .build(),
        };
        let connector = SharedHttpConnector::new(self.http.clone());
        let http = http_client_fn(move |_, _| connector.clone());
        Account::find(
            &toml::from_str(self.config).unwrap(),
            &self.pins,
            &environment,
            http,
        )
        .await
    }

    async fn place(&self) -> (String, String) {
        let account = self.account().await.unwrap().unwrap();
        (account.region, account.endpoint.to_string())
    }

    async fn credentials(&self) -> Result<Credentials, ModelError> {
        match self.account().await?.unwrap().identity {
            Identity::Signer(signer) => signer.credentials().await,
            Identity::ApiKey(_) => panic!("expected signing credentials"),
        }
    }

    fn asked(&self) -> Vec<String> {
        self.http.0.lock().unwrap().clone()
    }
}

#[tokio::test]
async fn with_no_credentials_nothing_is_asked() {
    let machine = Machine {
        variables: vec![("AWS_ACCESS_KEY_ID", " ")],
        aws_config: "[default]\nregion = eu-west-1\n",
        ..Machine::default()
    };
    assert!(machine.account().await.unwrap().is_none());
    assert_eq!(machine.asked(), [""; 0]);
}

#[tokio::test]
async fn with_no_region_the_default_is_taken_without_asking() {
    let machine = Machine {
        variables: KEYS.into(),
        ..Machine::default()
    };
    assert_eq!(
        machine.place().await.1,
        "https://bedrock-runtime.us-east-1.amazonaws.com"
    );
    assert_eq!(machine.credentials().await.unwrap().access_key_id(), "id");
    assert_eq!(machine.asked(), [""; 0]);
}

#[tokio::test]
async fn a_profile_cannot_name_a_metadata_service() {
    for aws_config in [
        "[default]\nrole_arn = arn:aws:iam::1:role/a\ncredential_source = Ec2InstanceMetadata\n",
        "[default]\nrole_arn = arn:aws:iam::1:role/a\ncredential_source = ec2instancemetadata\n",
        "[default]\nrole_arn = arn:aws:iam::1:role/a\ncredential_source = EcsContainer\n",
        "[default]\nrole_arn = arn:aws:iam::1:role/a\nsource_profile = b\n\
         [profile b]\nrole_arn = arn:aws:iam::1:role/b\ncredential_source = Ec2InstanceMetadata\n",
    ] {
        let machine = Machine {
            aws_config,
            ..Machine::default()
        };
        let message = machine.credentials().await.unwrap_err().to_string();
        assert!(message.contains("Hushgate never asks"), "{message}");
        assert_eq!(machine.asked(), [""; 0]);
    }
}

/// The control for the tests above: a profile's requests do arrive at the in-memory transport.
#[tokio::test]
async fn assuming_a_role_goes_through_the_given_transport() {
    let machine = Machine {
        aws_config: "[default]\nregion = eu-west-1\nrole_arn = arn:aws:iam::1:role/a\n\
            source_profile = b\n[profile b]\naws_access_key_id = id\naws_secret_access_key = s\n",
        ..Machine::default()
    };
    assert!(machine.credentials().await.is_err());
    assert_eq!(machine.asked(), ["https://sts.eu-west-1.amazonaws.com/"]);
}

#[tokio::test]
async fn a_named_profile_gives_its_keys_and_region() {
    let mut machine = Machine {
        variables: vec![("AWS_PROFILE", "work")],
        aws_config: "[profile work]\r\nregion = eu-north-1\r\n\r\n\
            aws_access_key_id = work-id\r\naws_secret_access_key = s\r\n",
        ..Machine::default()
    };
    assert_eq!(machine.place().await.0, "eu-north-1");
    assert_eq!(
        machine.credentials().await.unwrap().access_key_id(),
        "work-id"
    );

    machine.variables = vec![("AWS_PROFILE", "wrok")];
    assert!(
        machine
            .credentials()
            .await
            .unwrap_err()
            .to_string()
            .contains("\"wrok\"")
    );
}

#[tokio::test]
async fn the_admin_outranks_the_config_which_outranks_the_variables() {
    let mut machine = Machine {
        variables: KEYS.into(),
        ..Machine::default()
    };
    machine.variables.extend([
        ("AWS_REGION", "us-west-2"),
        ("AWS_ENDPOINT_URL", "https://any.example"),
        (
            "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
            "https://variable.example",
        ),
    ]);
    let place = |region: &str, endpoint: &str| (region.to_owned(), endpoint.to_owned());
    assert_eq!(
        machine.place().await,
        place("us-west-2", "https://variable.example")
    );

    machine.config = "region = 'us-east-2'\nendpoint = 'https://config.example'";
    assert_eq!(
        machine.place().await,
        place("us-east-2", "https://config.example")
    );

    machine.pins.region = Some("eu-central-1".into());
    let regional = "https://bedrock-runtime.eu-central-1.amazonaws.com";
    assert_eq!(machine.place().await, place("eu-central-1", regional));

    machine.pins.endpoint = Some("https://admin.example/".into());
    assert_eq!(
        machine.place().await,
        place("eu-central-1", "https://admin.example")
    );
}

#[tokio::test]
async fn a_stored_key_serves_when_no_variable_gives_credentials() {
    let mut machine = Machine {
        stored_key: Some("stored"),
        ..Machine::default()
    };
    let identity = machine.account().await.unwrap().unwrap().identity;
    assert!(matches!(identity, Identity::ApiKey(key) if *key == "stored"));

    machine.config = "provider = 'nova'";
    assert!(machine.account().await.unwrap().is_none());

    (machine.config, machine.variables) = ("", KEYS.into());
    assert_eq!(machine.credentials().await.unwrap().access_key_id(), "id");
}

#[tokio::test]
async fn a_region_cannot_change_the_host() {
    let machine = Machine {
        variables: KEYS.into(),
        config: "region = 'us-east-1.other.example/'",
        ..Machine::default()
    };
    let message = machine.credentials().await.unwrap_err().to_string();
    assert!(message.contains("is not an AWS region"), "{message}");
}
