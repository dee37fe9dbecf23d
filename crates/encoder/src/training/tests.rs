use candle_core::{DType, Device::Cpu, Result, Shape, Tensor, Var, backprop::GradStore};

use super::*;
use crate::{
    Device, Precision,
    tests::{TinyBert, WIDTH, assert_close},
};

/// A variable with values from -1 to 1.
fn random(shape: impl Into<Shape>, seed: u64) -> Tensor {
    let shape = shape.into();
    let mut rng = fastrand::Rng::with_seed(seed);
    let values = (0..shape.elem_count()).map(|_| rng.f32() * 2.0 - 1.0);
    Var::from_vec(values.collect(), shape, &Cpu)
        .unwrap()
        .into_inner()
}

fn values(tensor: &Tensor) -> Vec<f32> {
    tensor.flatten_all().unwrap().to_vec1().unwrap()
}

/// A loss that every value of `output` has a part in.
fn random_projection(output: &Tensor) -> Tensor {
    let products = output * random(output.shape(), 9).detach();
    products.unwrap().sum_all().unwrap()
}

fn texts() -> [Vec<u32>; 3] {
    [vec![2, 4, 5, 3], vec![2, 3], [6, 7, 8].repeat(9)]
}

/// Compares each input's gradient with a central difference along a random direction.
#[track_caller]
fn assert_differentiates(inputs: &[&Tensor], operation: impl Fn() -> Result<Tensor>) {
    const STEP: f32 = 0.004;
    let loss = || random_projection(&operation().unwrap());
    let gradients = loss().backward().unwrap();
    for (index, input) in inputs.iter().enumerate() {
        let direction = values(&random(input.elem_count(), 10));
        let move_by = |step: f32| {
            let change = |values: &mut [f32]| {
                for (value, along) in values.iter_mut().zip(&direction) {
                    *value += step * along;
                }
            };
            update(input, change).unwrap();
        };
        move_by(STEP);
        let above: f32 = loss().to_scalar().unwrap();
        move_by(-2.0 * STEP);
        let below: f32 = loss().to_scalar().unwrap();
        move_by(STEP);

        let expected = (above - below) / (2.0 * STEP);
        let found = litlabel_core::dot(&values(gradients.get(input).unwrap()), &direction);
        assert!(
            (found - expected).abs() < 0.01 + 0.02 * found.abs(),
            "input {index}: {found}, not {expected}"
        );
    }
}

#[test]
fn every_operations_gradient_agrees_with_a_finite_difference() {
    let lengths = TextLengths(vec![1, 37, 5]);
    let [a, b, c] = [1, 2, 3].map(|seed| random((43, 12), seed));
    let weight = random((70, 12), 4);
    let bias = random(70, 5);
    let scale = random(12, 6);
    let shift = random(12, 7);
    assert_differentiates(&[&a, &weight, &bias], || linear(&a, &weight, &bias));
    assert_differentiates(&[&a, &scale, &shift], || {
        layer_norm(&a, &scale, &shift, 1e-12)
    });
    assert_differentiates(&[&a], || gelu(&(&a * 3.0)?));
    assert_differentiates(&[&a], || Dropout::new(0.3, 1).apply(&a));
    assert_differentiates(&[&a, &b, &c], || {
        attention(&a, &b, &c, &lengths, 3, &mut Dropout::new(0.3, 1))
    });
    assert_differentiates(&[&a, &b], || mean_attention(&a, &b, &lengths, 3)? * 30.0);
    assert_differentiates(&[&a, &b], || pool(&a, &b, &lengths));
}

#[test]
fn dropout_drops_its_share_and_follows_its_seed() {
    const COUNT: usize = 40_000;
    let ones = Tensor::ones(COUNT, DType::F32, &Cpu).unwrap();
    let dropped = |seed| values(&Dropout::new(0.2, seed).apply(&ones).unwrap());
    let first = dropped(1);
    let second = dropped(2);
    assert!(first.iter().all(|&value| value == 0.0 || value == 1.25));
    assert_eq!(first, dropped(1));

    let share_dropped_in_both = |a: &[f32], b: &[f32]| {
        let both = a.iter().zip(b).filter(|&(a, b)| a + b == 0.0);
        both.count() as f32 / COUNT as f32
    };
    assert!((share_dropped_in_both(&first, &first) - 0.2).abs() < 0.01);
    // Two seeds are independent, and so are neighbouring places.
    assert!((share_dropped_in_both(&first, &second) - 0.04).abs() < 0.005);
    assert!((share_dropped_in_both(&first, &first[1..]) - 0.04).abs() < 0.005);
}

#[test]
fn the_trainable_pass_is_the_tuned_one_and_every_variable_has_a_gradient() {
    let tiny = TinyBert::new();
    let model = tiny.open();
    let parameters = model.backbone().parameters().unwrap();
    let forward = || {
        model
            .backbone()
            .forward(&parameters, &texts(), &mut Dropout::none())
    };
    let tuned = model.token_vectors(&texts()).unwrap();
    assert_eq!(tuned.len(), 33 * WIDTH);
    assert_close(&values(&forward().unwrap()), &tuned, 1e-4, "token vectors");

    let gradients = random_projection(&forward().unwrap()).backward().unwrap();
    assert_eq!(parameters.tensors.len(), 5 + 2 * 16);
    for (name, tensor) in &parameters.tensors {
        let gradient = values(gradients.get(tensor).expect(name));
        assert!(gradient.iter().any(|&value| value != 0.0), "{name}");
    }
    let early_bias = parameters
        .bias("encoder.layer.0.attention.self.value")
        .unwrap();
    assert_differentiates(&[early_bias], forward);
}

#[test]
fn the_code_for_gpus_gives_the_same_gradients() {
    let tiny = TinyBert::new();
    let parameters = tiny.open().backbone().parameters().unwrap();
    let gradients_on = |device: Device| -> GradStore {
        let model = tiny.open_on(device, Precision::F32);
        let output = model
            .backbone()
            .forward(&parameters, &texts(), &mut Dropout::none());
        random_projection(&output.unwrap()).backward().unwrap()
    };
    let on_cpu = gradients_on(Device::default());
    let on_gpu = gradients_on(Device::simulated());
    for (name, tensor) in &parameters.tensors {
        let expected = values(on_cpu.get(tensor).expect(name));
        let found = values(on_gpu.get(tensor).expect(name));
        let largest = expected.iter().copied().map(f32::abs).fold(1.0, f32::max);
        assert_close(&found, &expected, 2e-3 * largest, name);
    }
}
