//! `glassbox user`. It works on the database, so it needs no server, and a running one follows at once.

use clap::Subcommand;
use glassbox::accounts::{Account, Accounts};
use glassbox::config::Config;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Add a user, and print the one-time link at which they choose a password
    Add {
        /// One word, or an email address
        name: String,
        /// Let them change models, and everyone's shared records
        #[arg(long)]
        admin: bool,
    },
    /// List the users
    List,
    /// Print a new one-time link for a user, which also resets a forgotten password
    Invite { name: String },
    /// Shut a user out, and end their sessions, tokens and open streams. What they stored is kept
    Disable { name: String },
    /// Let a disabled user sign in again
    Enable { name: String },
    /// Make a user an administrator
    Promote { name: String },
    /// Make an administrator an ordinary user
    Demote { name: String },
    /// Change the name that a user signs in under
    Rename { name: String, new_name: String },
    /// Create, list and revoke a user's API tokens
    #[command(subcommand)]
    Token(Token),
}

#[derive(Subcommand)]
pub(crate) enum Token {
    /// Print a new token. It is not shown again
    Create { user: String, name: String },
    /// List a user's tokens
    List { user: String },
    /// End a token, and the streams that were opened with it
    Revoke { user: String, name: String },
}

/// A link or a token is all that goes to standard output, so that a script can take it.
pub(crate) async fn run(command: Command, config: Config) -> crate::Outcome {
    let (accounts, site) = (Accounts::open(&config.database()?).await?, config.site());
    if !config.has_sign_in() {
        eprintln!("These settings leave sign-in off. Set `public_url` to turn it on.");
    }
    let find = async |name: &str| accounts.find(name).await;
    match command {
        Command::Add { name, admin } => {
            println!("{site}{}", accounts.invite(&accounts.add(&name, admin).await?).await?)
        }
        Command::List => list(&accounts.list().await?),
        Command::Invite { name } => println!("{site}{}", accounts.invite(&find(&name).await?).await?),
        Command::Disable { name } => accounts.set_disabled(&find(&name).await?, true).await?,
        Command::Enable { name } => accounts.set_disabled(&find(&name).await?, false).await?,
        Command::Promote { name } => accounts.set_administrator(&find(&name).await?, true).await?,
        Command::Demote { name } => accounts.set_administrator(&find(&name).await?, false).await?,
        Command::Rename { name, new_name } => accounts.rename(&find(&name).await?, &new_name).await?,
        Command::Token(Token::Create { user, name }) => {
            println!("{}", accounts.create_token(&find(&user).await?, &name).await?);
        }
        Command::Token(Token::List { user }) => {
            for token in accounts.tokens(&find(&user).await?).await? {
                println!("{:.0}  {}", token.created, token.name);
            }
        }
        Command::Token(Token::Revoke { user, name }) => accounts.revoke_token(&find(&user).await?, &name).await?,
    }
    Ok(())
}

fn list(accounts: &[Account]) {
    let width = accounts.iter().map(|account| account.user.name.chars().count()).max().unwrap_or(0);
    for account in accounts {
        let role = if account.user.is_administrator { "administrator" } else { "user" };
        let state = match (account.is_disabled, account.has_signed_in()) {
            (true, _) => "disabled",
            (false, true) => "active",
            (false, false) => "invited",
        };
        println!("{:width$}  {role:13}  {state}", account.user.name);
    }
}
