module.exports = {
  preset: "ts-jest",
  testMatch: ["<rootDir>/with-jest.test.ts"],
  modulePathIgnorePatterns: [".next"],
};
