fn main() {
    let limit = 1000 * std::env::args().count();
    let words: Vec<String> = (0..limit).filter(|n| n % 3 == 0).map(|n| n.to_string()).collect();
    let parsed = std::panic::catch_unwind(|| words.iter().filter(|word| word.contains('7')).count());
    println!("{} {:?}", words.len(), parsed.ok());
}
