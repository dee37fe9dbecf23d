//! Writes checkpoints as `torch.save` does, in both its formats.

use std::io::Write;

use candle_core::Tensor;

use crate::torch::MAGIC;

const START: &[u8] = b"\x80\x02";

fn text(text: &str) -> Vec<u8> {
    [
        b"X",
        &(text.len() as u32).to_le_bytes()[..],
        text.as_bytes(),
    ]
    .concat()
}

fn number(number: usize) -> Vec<u8> {
    [b"J", &(number as u32).to_le_bytes()[..]].concat()
}

fn tuple(items: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    [
        b"(".to_vec(),
        items.into_iter().flatten().collect(),
        b"t".into(),
    ]
    .concat()
}

/// The pickle of a dictionary of tensors, and their storages. The old format gets its matrices as
/// transposed views, which is how checkpoints from TensorFlow have them.
fn dictionary(tensors: &[(String, Tensor)], old: bool) -> (Vec<u8>, Vec<Vec<u8>>) {
    let (mut pickle, mut storages) = (
        [START, b"ccollections\nOrderedDict\n)R("].concat(),
        Vec::new(),
    );
    for (key, (name, tensor)) in tensors.iter().enumerate() {
        let (stored, strides) = match *tensor.dims() {
            [rows, _] if old => (tensor.t().unwrap(), vec![1, rows]),
            [_, columns] => (tensor.clone(), vec![columns, 1]),
            _ => (tensor.clone(), vec![1]),
        };
        storages.push(
            stored
                .flatten_all()
                .unwrap()
                .to_vec1::<f32>()
                .unwrap()
                .iter()
                .flat_map(|value| value.to_le_bytes())
                .collect(),
        );
        let storage = [
            text("storage"),
            b"ctorch\nFloatStorage\n".into(),
            text(&key.to_string()),
            text("cpu"),
            number(tensor.elem_count()),
        ];
        let storage = [
            tuple(storage.into_iter().chain(old.then(|| b"N".into()))),
            b"Q".into(),
        ]
        .concat();
        let [shape, strides] =
            [tensor.dims().to_vec(), strides].map(|sizes| tuple(sizes.into_iter().map(number)));
        let arguments = tuple([
            storage,
            number(0),
            shape,
            strides,
            b"\x89ccollections\nOrderedDict\n)R".into(),
        ]);
        pickle.extend(
            [
                text(name),
                b"ctorch._utils\n_rebuild_tensor_v2\n".into(),
                arguments,
                b"R".into(),
            ]
            .concat(),
        );
    }
    pickle.extend(b"u.");
    (pickle, storages)
}

pub fn old_format(tensors: &[(String, Tensor)]) -> Vec<u8> {
    let (pickle, storages) = dictionary(tensors, true);
    let keys: Vec<_> = (0..storages.len())
        .flat_map(|key| text(&key.to_string()))
        .collect();
    let mut file = [
        MAGIC,
        START,
        b"M\xe9\x03.",
        START,
        b"}.",
        &pickle,
        START,
        b"](",
        &keys,
        b"e.",
    ]
    .concat();
    for storage in storages {
        file.extend(
            (storage.len() as u64 / 4)
                .to_le_bytes()
                .into_iter()
                .chain(storage),
        );
    }
    file
}

pub fn zip_format(tensors: &[(String, Tensor)]) -> Vec<u8> {
    let (pickle, storages) = dictionary(tensors, false);
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let files = storages
        .into_iter()
        .enumerate()
        .map(|(key, storage)| (format!("archive/data/{key}"), storage));
    for (name, content) in files.chain([("archive/data.pkl".into(), pickle)]) {
        zip.start_file(
            name,
            zip::write::SimpleFileOptions::default()
                .compression_method(zip::CompressionMethod::Stored),
        )
        .unwrap();
        zip.write_all(&content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}
