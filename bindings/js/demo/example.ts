const URLS = {
  "circuit.wasm": new URL("../../../examples/invoice/circuit.wasm", import.meta.url),
  "circuit_final.zkey": new URL("../../../examples/invoice/circuit_final.zkey", import.meta.url),
  "input.json": new URL("../../../examples/invoice/input.json", import.meta.url),
};

/** The files of the repository's example, which are served with the page. */
export function example(): Promise<File[]> {
  const file = async ([name, url]: [string, URL]): Promise<File> => {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`cannot fetch the example's ${name}`);
    return new File([await response.blob()], name);
  };
  return Promise.all(Object.entries(URLS).map(file));
}
