//! `ashfield view`

#[derive(clap::Args)]
pub struct ViewFlags {}
pub fn execute(_: ViewFlags) -> anyhow::Result<super::Status> {
    Ok(super::Status::Done)
}
