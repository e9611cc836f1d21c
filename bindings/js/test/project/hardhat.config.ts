import "@solarity/hardhat-zkit";

export default {
  zkit: {
    circuitsDir: "circuits/hardhat",
    setupSettings: { ptauDir: "ptau", ptauDownload: false },
  },
};
