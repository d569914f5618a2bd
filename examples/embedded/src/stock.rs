//! The shop's tool, over sample data.

use bookshop::{Book, Shelf};
use glassbox::tools::{ToolContext, ToolError};

const BOOKS: [(&str, &str, u32); 5] = [
    ("Persuasion", "Jane Austen", 3),
    ("Emma", "Jane Austen", 0),
    ("Frankenstein", "Mary Shelley", 7),
    ("Middlemarch", "George Eliot", 2),
    ("The Time Machine", "H. G. Wells", 4),
];

#[derive(serde::Deserialize, schemars::JsonSchema)]
pub struct Search {
    /// Part of a title, or of an author's name.
    words: String,
}

pub async fn find_books(search: Search, context: ToolContext) -> Result<Shelf, ToolError> {
    let words = search.words.to_lowercase();
    let found = BOOKS.iter().filter(|(title, author, _)| format!("{title} {author}").to_lowercase().contains(&words));
    let books: Vec<_> = found.map(|&(title, by, copies)| Book { title: title.into(), by: by.into(), copies }).collect();
    let list: String = books.iter().map(|book| format!("{}, by {}\n", book.title, book.by)).collect();
    Ok(Shelf { books, list: context.save("books.txt", "text/plain", list) })
}
