// Spotify if it is running, and otherwise Music. Arguments: a key's name | status | find WORDS.
function run([verb, words]) {
  const music = Application("Music");
  if (verb === "find") {
    const lists = music.userPlaylists.whose({ name: words })();
    const found = lists.length > 0 ? lists : music.search(music.libraryPlaylists[0], { for: words });
    if (!found || found.length === 0) return '""';
    found[0].play();
    return JSON.stringify(found[0].name());
  }
  let player = music;
  try {
    if (Application("Spotify").running()) player = Application("Spotify");
  } catch (notInstalled) {}
  if (verb !== "play" && !player.running()) return '""';
  if (verb === "status") {
    if (player.playerState() !== "playing") return '""';
    return JSON.stringify(`${player.currentTrack.name()} by ${player.currentTrack.artist()}`);
  }
  player[{ play: "play", pause: "pause", next: "nextTrack", previous: "previousTrack" }[verb]]();
  return '""';
}
