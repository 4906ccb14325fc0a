// Small helpers for the browser's own interfaces.

export const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

export const prefersReducedMotion = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

export const scrollBehavior = () => (prefersReducedMotion() ? "auto" : "smooth");
