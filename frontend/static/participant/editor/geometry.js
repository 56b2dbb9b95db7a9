// Boxes and the zoomed view, all in fractions of the picture so that no resize can shift them.

/** @import {Box} from "../types.js" */
/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {{zoom: number, left: number, top: number}} View The part of the picture on show.
 */

const SMALLEST_SIDE = 0.01;
export const LARGEST_ZOOM = 8;
/** @type {View} */
export const WHOLE = { zoom: 1, left: 0, top: 0 };

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @param {number} fraction */
export const percent = (fraction) => `${fraction * 100}%`;

/** @param {Box} box */
export const area = (box) => (box.right - box.left) * (box.bottom - box.top);

/** @param {Box} box @returns {Point} */
export const centre = (box) => ({ x: (box.left + box.right) / 2, y: (box.top + box.bottom) / 2 });

/** @param {Box} box @param {Point} point */
export const holds = (box, { x, y }) =>
  box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;

/** The box between two corners, inside the picture. @param {Point} a @param {Point} b */
export function spanning(a, b) {
  const left = clamp(Math.min(a.x, b.x), 0, 1 - SMALLEST_SIDE);
  const top = clamp(Math.min(a.y, b.y), 0, 1 - SMALLEST_SIDE);
  return {
    left,
    top,
    right: clamp(Math.max(a.x, b.x), left + SMALLEST_SIDE, 1),
    bottom: clamp(Math.max(a.y, b.y), top + SMALLEST_SIDE, 1),
  };
}

/**
 * The box after a drag of (dx, dy). Edges that `grip` does not name keep their exact values.
 * @param {Box} box
 * @param {string} grip "move", or the edges held, such as "top left".
 * @param {number} dx @param {number} dy
 * @returns {Box}
 */
export function dragged(box, grip, dx, dy) {
  let { left, top, right, bottom } = box;
  if (grip === "move") {
    const x = clamp(dx, -left, 1 - right);
    const y = clamp(dy, -top, 1 - bottom);
    return {
      left: left + x,
      top: top + y,
      right: Math.min(right + x, 1),
      bottom: Math.min(bottom + y, 1),
    };
  }
  if (grip.includes("left")) left = Math.max(Math.min(left + dx, right - SMALLEST_SIDE), 0);
  if (grip.includes("top")) top = Math.max(Math.min(top + dy, bottom - SMALLEST_SIDE), 0);
  if (grip.includes("right")) right = clamp(right + dx, left + SMALLEST_SIDE, 1);
  if (grip.includes("bottom")) bottom = clamp(bottom + dy, top + SMALLEST_SIDE, 1);
  return { left, top, right, bottom };
}

/** The picture's point under a spot of the frame. @param {View} view @param {Point} spot */
export const pointAt = (view, spot) => ({
  x: view.left + spot.x / view.zoom,
  y: view.top + spot.y / view.zoom,
});

/** Where in the frame a box shows. @param {View} view @param {Box} box @returns {Box} */
export const onScreen = ({ zoom, left, top }, box) => ({
  left: (box.left - left) * zoom,
  top: (box.top - top) * zoom,
  right: (box.right - left) * zoom,
  bottom: (box.bottom - top) * zoom,
});

/**
 * The view that puts `point` of the picture under `spot` of the frame, as nearly as it can.
 * @param {number} wanted The zoom. @param {Point} point @param {Point} spot
 * @returns {View}
 */
export function viewOf(wanted, point, spot = { x: 0.5, y: 0.5 }) {
  const zoom = clamp(wanted, 1, LARGEST_ZOOM);
  return {
    zoom,
    left: clamp(point.x - spot.x / zoom, 0, 1 - 1 / zoom),
    top: clamp(point.y - spot.y / zoom, 0, 1 - 1 / zoom),
  };
}

/** @param {View} view */
export const middleOf = (view) => pointAt(view, { x: 0.5, y: 0.5 });

/** The direction of each arrow key. @type {Record<string, Point | undefined>} */
export const ARROWS = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};
