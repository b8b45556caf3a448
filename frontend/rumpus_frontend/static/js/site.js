/** What the gateway has written into the page about this site. */

const { site = "", logo = "", guests, accounts, loginUrl = "" } = document.documentElement.dataset;

export const SITE = { name: site, logo, guests: guests === "true", accounts: accounts === "true", loginUrl };
