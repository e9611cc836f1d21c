//! The Fourier transform of points, over as many buffers as they need.

use rayon::prelude::*;
use snarkjet_device::Result;
use snarkjet_device::bulk::GroupFft;
use snarkjet_layout::PackedGlv;

use super::xyzz::{Selection, XyzzPoints};
use crate::WebGpu;
use crate::gpu::Recorder;

pub(super) async fn transform(
    gpu: &WebGpu,
    fft: &GroupFft,
    points: &mut [u8],
    stage_done: &(dyn Fn() + Sync),
) -> Result<()> {
    let (group, len) = (fft.group(), 1 << fft.log_len());
    assert_eq!(points.len(), len * group.point_bytes());
    let in_page = XyzzPoints::capacity(gpu, group).min(len);
    let (recorder, page_bytes) = (&mut Recorder::new(gpu), in_page * group.point_bytes());
    let pages = points.chunks(page_bytes).map(|page| XyzzPoints::upload(recorder, group, page));
    let pages = pages.collect::<Result<Vec<_>>>()?;

    for half in (0..fft.log_len()).rev().map(|log_half| 1 << log_half) {
        for (index, page) in pages.iter().enumerate() {
            let start = index * in_page;
            let differences = if half < in_page {
                page.butterflies(recorder, in_page / 2, half)?;
                let blocks = in_page / (2 * half);
                Selection { count: in_page / 2, first: half, blocks, block_length: 2 * half }
            } else if start & half != 0 {
                pages[index - half / in_page].butterflies_with(recorder, in_page, page)?;
                Selection::first(in_page)
            } else {
                continue;
            };
            page.multiply(recorder, differences, &twiddles(fft, half, start, differences))?;
        }
        recorder.finish().await?;
        stage_done();
    }
    pages[0].multiply(recorder, Selection::first(1), &[fft.twiddles()[len / 2]])?;

    for (page, out) in pages.iter().zip(points.chunks_mut(page_bytes)) {
        page.download(recorder, out).await?;
    }
    Ok(())
}

/// The twiddles of the selected points of the page at `start`, in the selection's order.
fn twiddles(fft: &GroupFft, half: usize, start: usize, selection: Selection) -> Vec<PackedGlv> {
    let Selection { count, first, blocks, block_length } = selection;
    let twiddle = |index: usize| {
        let position = start + first + index % blocks * block_length + index / blocks;
        fft.twiddles()[fft.twiddle_index(half, position / (2 * half), position % half)]
    };
    (0..count).into_par_iter().with_min_len(1 << 12).map(twiddle).collect()
}
