// Rendering a verifier from an EJS template, and keeping a forgeable key's off real chains.

import { isProduction } from "../production.js";
import { SnarkjetError, type VerificationKey } from "../types.js";

const COMMENT = String.raw`\/\/.*|\/\*[^]*?\*\/`;
const STRING = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;
/** Comments and strings match too, so that nothing in them is taken for a contract. */
const CONTRACT = new RegExp(
  String.raw`${COMMENT}|${STRING}|\bcontract(?:\s|${COMMENT})+([\w$]+)(?:${COMMENT}|${STRING}|[^{/"']|\/(?![/*]))*\{`,
  "g",
);

export async function render(
  template: string,
  key: VerificationKey,
  weakness: string | null,
): Promise<string> {
  const { default: ejs } = await import("ejs");
  const source = ejs.render(template, key);
  return weakness === null ? source : restrict(source, weakness);
}

/** Makes each contract in `source` revert as it is deployed, except on a development chain. */
function restrict(source: string, weakness: string): string {
  const restricted = source.replace(CONTRACT, (opening, name?: string) =>
    name === undefined ? opening : opening + guard(name, weakness),
  );
  // Other languages have no chain to test, and so are kept only from a production build.
  const lacksGuard =
    restricted === source && (isProduction() || /\bpragma\s+solidity\b/.test(source));
  if (lacksGuard || hasDeployableLibrary(source)) {
    const why =
      "The template's verifier cannot be kept to development chains, and `allowForgeableKey` is not set";
    throw new SnarkjetError("Forgeable", `the proving key: ${weakness}. ${why}`);
  }
  return restricted;
}

/** Such a library stands on a chain by itself, and runs nothing as it is deployed. */
function hasDeployableLibrary(source: string): boolean {
  const code = source.replace(new RegExp(`${COMMENT}|${STRING}`, "g"), " ");
  const units = code.split(/\b(?=(?:contract|interface|library)\s)/);
  return units.some((unit) => /^library\s[^]*\b(?:public|external)\b/.test(unit));
}

/** A variable's initialiser runs at deployment, and leaves the template its own constructor. */
function guard(name: string, weakness: string): string {
  return `
    // WARNING: ${weakness}
    bool private isForDevelopment${name} = refuseOtherChains${name}();

    function refuseOtherChains${name}() private view returns (bool) {
        uint256 chain;
        assembly {
            chain := chainid()
        }
        require(
            chain == 31337 || chain == 1337,
            "${name} deploys only on development chains: ${weakness}"
        );
        return true;
    }
`;
}
