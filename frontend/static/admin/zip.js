// Packs a chosen folder as an uncompressed ZIP (PKWARE's APPNOTE, section 4.3), so that it travels
// as one file. The result only refers to the files: none is kept in memory.

const MOST_FILES = 0xfffe;
const MOST_BYTES = 4e9;
const UTF8_NAMES = 0x800;
const FIRST_OF_1980 = 0x21;

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, value) => {
  for (let bit = 0; bit < 8; bit++) value = value & 1 ? 0xedb88320 ^ (value >>> 1) : value >>> 1;
  return value;
});

/** @param {File[]} files @param {(share: number) => void} report */
export async function zipped(files, report) {
  if (files.length > MOST_FILES || files.reduce((sum, file) => sum + file.size, 0) > MOST_BYTES) {
    throw new Error("A folder may hold up to 65,000 files and 4 GB. Choose a ZIP of this one.");
  }
  const entries = [];
  const directory = [];
  let offset = 0;
  for (const [done, file] of files.entries()) {
    const name = new TextEncoder().encode(file.webkitRelativePath);
    const about = [
      ...shorts(10, UTF8_NAMES, 0, 0, FIRST_OF_1980),
      ...longs(await crc32(file), file.size, file.size),
      ...shorts(name.length, 0),
    ];
    const header = Uint8Array.of(...longs(0x04034b50), ...about, ...name);
    const place = [...shorts(0, 0, 0), ...longs(0, offset)];
    entries.push(header, file);
    directory.push(Uint8Array.of(...longs(0x02014b50), ...shorts(10), ...about, ...place, ...name));
    offset += header.length + file.size;
    report(done / files.length);
  }
  const end = Uint8Array.of(
    ...longs(0x06054b50),
    ...shorts(0, 0, files.length, files.length),
    ...longs(directory.reduce((sum, record) => sum + record.length, 0), offset),
    ...shorts(0),
  );
  const folder = files[0].webkitRelativePath.split("/")[0];
  return new File([...entries, ...directory, end], `${folder}.zip`);
}

/** @param {File} file */
async function crc32(file) {
  const reader = file.stream().getReader();
  let crc = -1;
  for (let bytes; (bytes = (await reader.read()).value); ) {
    for (let at = 0; at < bytes.length; at++) crc = CRC_TABLE[(crc ^ bytes[at]) & 0xff] ^ (crc >>> 8);
  }
  return ~crc >>> 0;
}

/** Little-endian bytes of 16-bit numbers. @param {number[]} values */
const shorts = (...values) => values.flatMap((value) => [value & 0xff, (value >>> 8) & 0xff]);

/** @param {number[]} values */
const longs = (...values) => values.flatMap((value) => shorts(value, value >>> 16));
