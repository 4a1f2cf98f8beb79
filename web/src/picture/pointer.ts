/** A press that moves further than so many pixels is a drag. */
export const CLICK_SLACK = 4;

/** Returns by how much a turn of the wheel, or a pinch, enlarges a picture. */
export function zoomOf(event: WheelEvent): number {
  const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
  return Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.003));
}
